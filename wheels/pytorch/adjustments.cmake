# Changes to PyTorch's own targets. Each is skipped in a tree that lacks the target.

# These files only write oneDNN's kernels, once in a process. Each is one huge function, into which
# clang would inline for minutes.
if(TARGET dnnl_cpu_x64 AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  get_target_property(kernel_writers dnnl_cpu_x64 SOURCES)
  list(FILTER kernel_writers INCLUDE REGEX "_autogen\\.cpp$")
  set_property(SOURCE ${kernel_writers} TARGET_DIRECTORY dnnl_cpu_x64
               APPEND PROPERTY COMPILE_OPTIONS -fno-inline)
endif()

# Without FBGEMM these move libc10 behind libcpuinfo.a, so libtorch_cpu would get a second cpuinfo,
# and extensions the one that is never filled in.
foreach(kernels Caffe2_perfkernels_avx2_interface Caffe2_perfkernels_sve_interface)
  if(TARGET ${kernels})
    get_target_property(libraries ${kernels} INTERFACE_LINK_LIBRARIES)
    list(FILTER libraries EXCLUDE REGEX ",LINK_LIBRARIES>$")
    set_property(TARGET ${kernels} PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()
endforeach()

# PyTorch asks clang alone to warn of spare semicolons, and its own code has dozens.
foreach(library torch_cpu torch_cuda torch_hip torch_python torch_xpu)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-extra-semi>)
  endif()
endforeach()

# It only serves editors, and its output names the row's Python, so no row could share generators.
if(TARGET merge_compile_commands)
  set_property(TARGET merge_compile_commands PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()
