# What setup.py compiles or copies after CMake has finished.
add_library(torch_C MODULE "${CMAKE_SOURCE_DIR}/torch/csrc/stub.c")
set_target_properties(torch_C PROPERTIES PREFIX "" OUTPUT_NAME _C SUFFIX "${EXTENSION_SUFFIX}")
target_link_libraries(torch_C PRIVATE "$<LINK_ONLY:torch_python>" Python::Module)
install(TARGETS torch_C DESTINATION .)

if(TARGET functorch)
  install(PROGRAMS "$<TARGET_FILE:functorch>" DESTINATION functorch RENAME "_C${EXTENSION_SUFFIX}")
endif()
