# How a CPU or CUDA wheel from the default source differs from torch 2.6.0 on PyPI.
# See docs/guides/compare.md.
format: 1
differences:
  - reason: The official wheel has CUDA
    if_ours_has: USE_CUDA=OFF
    ours:
      configuration: [CXX_FLAGS=-DLIBKINETO_NOCUPTI, USE_CU*=OFF, USE_NCCL=OFF]
      symbols: ["*: libkineto::Cupti*"]
    theirs:
      files:
        - torch/include/ATen/cuda/CUDAConfig.h
        - torch/include/c10/cuda/impl/cuda_cmake_macros.h
        - torch/include/THC/*
        - torch/include/tensorpipe/*cuda*
        - torch/lib/*_cuda*
        - torch/lib/*_nvrtc.so
      requirements: [nvidia-*, triton==*]
      configuration: [CUDA_VERSION=*, CUDNN_VERSION=*, USE_CU*=ON, USE_NCCL=ON]
      operators: ["cuda::*"]
      kernels: [
        "aten::* for CUDA", "aten::* for Sparse*CUDA", "* for NestedTensorCUDA",
        "* for QuantizedCUDA", "quantiz*::* for CUDA", "symm_mem::* for CUDA",
        "aten::_cudnn_rnn for AutocastCUDA",
      ]
      # Those of torch/csrc/cuda.
      bindings: [
        _CUDAPluggableAllocator, _CUuuid, _CudaDeviceProperties, _broadcast*, _construct_CUDA_*,
        _cuda_*AllocatorState, _cuda_attach_*, _cuda_beginAllocateCurrent*, _cuda_c*, _cuda_empty*,
        _cuda_exchange*, _cuda_get*, _cuda_has*, _cuda_init, _cuda_ipc_*, _cuda_isHistory*,
        _cuda_isInBadFork, _cuda_jiterator_*, _cuda_*lock_mutex, _cuda_m*, _cuda_record_*,
        _cuda_reset*, _cuda_s*, _cuda_tunableop_*, _cudart, _cudnn*, _cusparselt,
        _free_And_Remove_DeleterFn, _gather*, _has_Standard_Deleter, _host_emptyCache, _nccl_*,
        _nvtx, _rocm_is_backward_pass, _scatter*, _set_storage_*access_error_msg,
        _storage_Use_Count, _tensors_data_ptrs_at_indices_equal,
      ]
      symbols: [
        "*: THCP*", "*: THPUtils_PySequence_to_CUDA*", "*: *StorageDeleterFns(*", "*: as_scalar(*",
        "*: getFromContext(*", "libtorch_python.so: torch::cuda::*", "*: uuid_to_string(*",
        # Kineto's use of CUPTI.
        "*::CuptiActivityApi::buffer*", "*::CuptiActivityApi::processActivities*",
        "*::CuptiActivityProfiler::handle*", "*::CuptiActivityProfiler::logDeferredEvents(*",
        "*: libkineto::CuptiCallbackApi*", "*: libkineto::CuptiEventApi*",
        "*: libkineto::CuptiMetricApi*", "*: libkineto::CuptiR*Profiler*",
        "*: libkineto::Event*", "*: libkineto::Metric::*",
        "*: libkineto::*KindString(*", "*: libkineto::*PerSm(*", "*: libkineto::contextIdto*",
        "*: libkineto::demangle(*", "*: libkineto::enableEventProfiler(*",
        "*: libkineto::getWaitEventInfo(*", "*: libkineto::kernelOccupancy(*",
        "*: libkineto::runtimeCbidName(*", "*: libkineto::syncTypeString(*",
        "*: libkineto::testing::trackCuda*", "*: libkineto::use_cupti_tsc(*",
      ]
  - reason: The official wheel is for CUDA 12.4
    if_ours_has: CUDA_VERSION=12.6
    ours:
      requirements: [nvidia-*]
      configuration: [CUDA_VERSION=12.6, CUDNN_VERSION=9.5.1]
      # PyTorch gives two attention kernels smaller blocks on 12.4 alone.
      symbols: ["*fmha_cutlassB_f32_aligned_64x64_k*_dropout_sm50*"]
    theirs:
      requirements: [
        nvidia-cublas-cu12==12.4.*, nvidia-cuda-*-cu12==12.4.*, nvidia-cudnn-cu12==9.1.*,
        nvidia-cufft-cu12==11.2.*, nvidia-curand-cu12==10.3.5.*, nvidia-cusolver-cu12==11.6.*,
        nvidia-cusparse-cu12==12.3.*, nvidia-cusparselt-cu12==0.6.2*, nvidia-nv*-cu12==12.4.*,
      ]
      configuration: [CUDA_VERSION=12.4, CUDNN_VERSION=9.1.0]
      symbols: ["*fmha_cutlassB_f32_aligned_32x32_k*_dropout_sm50*"]
  - reason: No locked toolchain has MAGMA
    if_ours_has: USE_CUDA=ON
    theirs:
      symbols: [
        "*linalg.so: magma*", "*linalg.so: MAGMA_*", "*linalg.so: g_magma_*",
        "*linalg.so: void at::native::lazy_linalg::magma*", "*linalg.so: __device_stub__*",
        # Its kernels and helpers, and the routines of MKL that it calls.
        "*linalg.so: adjust_ipiv*", "*linalg.so: cublas_*_const", "*linalg.so: g_null_queues",
        "*linalg.so: kernel_*set_pointer*", "*linalg.so: lapack_*", "*linalg.so: setup_pivinfo*",
        "*linalg.so: stepinit_ipiv*", "*linalg.so: i*amax*", "*linalg.so: idisplace_pointers*",
        "*linalg.so: sbd*", "*linalg.so: shs*", "*linalg.so: sla*", "*linalg.so: spo*",
        "*linalg.so: sro*", "*linalg.so: ss*", "*linalg.so: str*", "*linalg.so: chs*",
        "*linalg.so: cla*", "*linalg.so: cpo*", "*linalg.so: cs*", "*linalg.so: ctr*",
        "*linalg.so: d*", "*linalg.so: z*", "*linalg.so: C*", "*linalg.so: D*", "*linalg.so: I*",
        "*linalg.so: S*", "*linalg.so: Z*",
      ]
  - reason: The default source has no FBGEMM, NNPACK or ITT
    ours:
      configuration: [USE_NNPACK=OFF]
      symbols: ["*: caffe2::EmbeddingLookupIdx_*"]  # In the place of FBGEMM's.
    theirs:
      files: [torch/include/nnpack.h]
      configuration: [CXX_FLAGS=-DUSE_FBGEMM, NNPACK is enabled, USE_NNPACK=ON]
      bindings: [_itt]
      symbols: [
        "*fbgemm::*", "*::fbgemm_utils::*", "*PackedLinearWeight::*", "*PackedLinearWeightFp16*",
        "*MakeInputShape<*",
        "*: nnp_*", "*: max__avx", "*_exp_minus_c__avx2",
        "*: __itt_*", "*: torch::profiler::itt_*", "*::initIttBindings(*",
      ]
  - reason: No locked toolchain has OpenSSL, for gloo's TLS
    theirs:
      symbols: ["*gloo::transport::tcp::tls::*", "*: _glootls::*", "*: DynamicLibrary::*"]
  - reason: Ours is configured without PyTorch's C++ tests
    ours:
      bindings: [_run_tensorexpr_cpp_tests]
    theirs:
      symbols: ["*: torch::jit::runJITCPPTests()"]
  - reason: The default source has Debian's versions of oneDNN, XNNPACK, TensorPipe and libuv
    ours:
      configuration: [Intel(R) MKL-DNN v*]
      symbols: [
        "*: __itt_pt_*", "*: xnn_*__avx512fp16_*", "*::lookupAddrLikeNccl(*", "*: uv_*",
        "*: tensorpipe::channel::cuda_gdr::*std::optional<*",
      ]
    theirs:
      configuration: [Intel(R) MKL-DNN v*]
      symbols: [
        "*::lookupAddrLikeNccl(*", "*: tensorpipe::channel::cuda_gdr::*tensorpipe::optional<*",
        # Inner functions, which libuv has renamed or dropped.
        "*: uv__cloexec_fcntl", "*: uv__cloexec_ioctl", "*: uv__handle_type", "*: uv_pipe_listen",
        "*: uv_tcp_listen", "*: uv_try_write_cb",
      ]
  - reason: The default source has Debian's protobuf, and no commit
    ours:
      files: [torch/bin/protoc-*]
      configuration: [COMMIT_SHA=Unknown]
      symbols: ["*: onnx_torch::*Proto*", "*: onnx_torch::TensorAnnotation::*"]
    theirs:
      files: [torch/bin/protoc-*]
      configuration: [COMMIT_SHA=*]
      # The later protoc writes these inline, or not at all.
      symbols:
        - "*: onnx_torch::*::ArenaDtor(void*)"
        - "*: onnx_torch::*::CopyFrom(google::protobuf::Message const&)"
        - "*: onnx_torch::*::InitAsDefaultInstance()"
        - "*: onnx_torch::*::MergeFrom(*)"
        - "*: onnx_torch::*::default_instance()"
        - "*: onnx_torch::*Proto(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_Dimension(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_Map(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_Opaque(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_Optional(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_Segment(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_Sequence(google::protobuf::Arena*)"
        - "*: onnx_torch::*Proto_*Tensor(google::protobuf::Arena*)"
        - "*: onnx_torch::TensorAnnotation::TensorAnnotation(google::protobuf::Arena*)"
        - "*: scc_info_*"
        - "*: void google::protobuf::*"
  - reason: Ours is from clang, with the C++11 ABI
    ours:
      configuration: &compiler
        - CXX_COMPILER=*
        - CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=*
        - CXX_FLAGS=-Qunused-arguments
        - CXX_FLAGS=-W*
        - CXX_FLAGS=-f*color*
        - CXX_FLAGS=-fabi-version=*
        - GCC *
        - clang *
    theirs:
      configuration: *compiler
  - reason: clang and gcc export different functions of those that PyTorch does not mark as API
    ours:
      symbols: [
        "*: construction vtable for tensorpipe::*",
        # These take or give a type that holds one of pybind11's, which are hidden.
        "libtorch_python.so: *pybind11::*", "*: CacheEntry_*", "*: *_cache_entry", "*: lookup",
        "*: *extra_state*", "*: extract_frame_state", "*: parseIValuesToPyArgsKwargs(*",
        "libtorch_python.so: torch::jit::*ModuleValue*", "*::ConcreteModuleTypeBuilder::*",
      ]
    theirs:
      # Explicit specialisations of templates.
      symbols:
        - "*: void at::native::blasTriangularSolve<*"
        - "*: void at::native::lapack*"
        - "* at::native::xnnp_utils::convert_conv_weights_to_channel_last_tensor<*"
        - "* torch::autograd::*_input_metadata<*"
  - reason: LLVM's OpenMP runtime serves code from clang and from g++
    ours:
      files: [torch/lib/libgomp.so.1, torch/lib/libomp.so]
      configuration: [OpenMP 20*]
    theirs:
      files: [torch/lib/libgomp-*]
      configuration: [OpenMP 20*]
  - reason: The official libraries export parts of libstdc++
    theirs:
      symbols:
        - "*: __cxa_*"
        - "*: operator delete*"
        - "*: operator new*"
        - "*: transaction clone for std::*"
        - "*: typeinfo for std::thread::_State"
        - "*: void std::string::_M_construct<*"
        - "*: std::*_error::*"
        - "*: std::_*"
        - "*: std::bad_array_new_length::*"
        - "*: std::basic_filebuf<*"
        - "*: std::filesystem::*"
        - "*: std::get_*"
        - "*: std::invalid_argument::*"
        - "*: std::out_of_range::*"
        - "libc10.so: std::*"
        - "libtorch.so: std::*"
  - reason: MKL is 2024.2.2, and PyTorch's CMake hides its symbols
    ours:
      configuration: [Intel(R) oneAPI Math Kernel Library Version 2024.2*]
    theirs:
      configuration: [Intel(R) oneAPI Math Kernel Library Version 2024.2*]
      symbols: [
        "*: MKL_*", "*: cblas_*", "*: mkl*", "*: .gomp_critical_user_mkl_*", "*: __intel_mkl_*",
        "*: Dfti*", "*: dfti_*", "*: cdecl_*", "*: i_*alloc", "*: i_free",
        "*IrredPoly*", "*: uSobolMInit", "*: _vsl*",
        # BLAS, LAPACK and the vector functions, in C's and Fortran's spellings.
        "*: saxpy*", "*: scopy*", "*: sdot*", "*: sge*", "*: spotr*", "*: ssy*", "*: strsm*",
        "*: daxpy*", "*: dcopy*", "*: ddot*", "*: dge*", "*: dpotr*", "*: dsy*", "*: dtrsm*",
        "*: caxpy*", "*: ccopy*", "*: cdot*", "*: cge*", "*: cpotr*", "*: csy*", "*: ctrsm*",
        "*: zaxpy*", "*: zcopy*", "*: zdot*", "*: zge*", "*: zpotr*", "*: zsy*", "*: ztrsm*",
        "*: sscal*", "*: dscal*", "*: sorg*", "*: sorm*", "*: dorg*", "*: dorm*", "*: che*",
        "*: zhe*", "*: cun*", "*: zun*", "*: gemm_*", "*: ilaenv*", "*: xerbla*", "*: vd*",
        "*: vs*", "*: virng*", "*: vmd*", "*: vml*", "*: vms*", "*: SAXPY*", "*: SCOPY*",
        "*: SDOT*", "*: SGE*", "*: SPOTR*", "*: SSY*", "*: STRSM*", "*: DAXPY*", "*: DCOPY*",
        "*: DDOT*", "*: DGE*", "*: DPOTR*", "*: DSY*", "*: DTRSM*", "*: CAXPY*", "*: CCOPY*",
        "*: CDOT*", "*: CGE*", "*: CPOTR*", "*: CSY*", "*: CTRSM*", "*: ZAXPY*", "*: ZCOPY*",
        "*: ZDOT*", "*: ZGE*", "*: ZPOTR*", "*: ZSY*", "*: ZTRSM*", "*: SSCAL*", "*: DSCAL*",
        "*: SORG*", "*: SORM*", "*: DORG*", "*: DORM*", "*: CHE*", "*: ZHE*", "*: CUN*", "*: ZUN*",
        "*: GEMM_*", "*: ILAENV*", "*: XERBLA*", "*: VD*", "*: VS*", "*: VIRNG*", "*: VMD*",
        "*: VML*", "*: VMS*", "*: viRng*",
      ]
  - reason: Ours has each component's licence and an SBOM, and none of Bazel's files
    ours:
      files: [dist-info/licenses/*, dist-info/sboms/*]
    theirs:
      files: ["*/BUILD.bazel"]
  - reason: A later setuptools packs every type stub, and puts licences in a folder
    ours:
      files: ["torch/*.pyi"]
    theirs:
      files: [dist-info/LICENSE, dist-info/NOTICE]
