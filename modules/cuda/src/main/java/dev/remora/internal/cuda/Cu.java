package dev.remora.internal.cuda;

/** Constants of {@code cuda.h}. A test checks them against that header. */
final class Cu {
  static final int CUDA_ERROR_OUT_OF_MEMORY = 2;
  static final int CUDA_ERROR_NOT_SUPPORTED = 801;
  static final int CU_CTX_SYNC_MEMOPS = 0x80;
  static final int CU_STREAM_NON_BLOCKING = 1;
  static final int CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS = 117;
  static final int CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING = 118;
  static final int CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED = 124;
  static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
  static final int CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6;
  static final int CU_POINTER_ATTRIBUTE_IS_MANAGED = 8;
  static final int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
  static final int CU_MEMORYTYPE_DEVICE = 2;
  static final int CU_MEMHOSTREGISTER_PORTABLE = 1;
  static final int CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1;
  static final int CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_HOST = 1;
  static final int CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER = 100;
  static final int CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER = 100;
  static final int CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX = 0;

  private Cu() {}
}
