/* How the providers of reliable connections differ, by rdma-core's source and the kernel's. */
#include "standin.h"

/* libmlx5 leaves room in each request for binding a memory window. */
#define MLX5_OVERHEAD 192
#define MLX5_BLOCK 64
#define MLX5_MOST_REQUEST_BYTES 1024
#define MLX5_MOST_BLOCKS (1 << 15)

uint32_t standin_mlx5_blocks(const struct ibv_qp_cap *cap) {
  uint32_t ranges = 16 * cap->max_send_sge;
  uint32_t copied = cap->max_inline_data ? 4 + cap->max_inline_data : 0;
  uint32_t request = MLX5_OVERHEAD + (ranges > copied ? ranges : copied), blocks = 1;
  while (blocks < cap->max_send_wr * ((request + MLX5_BLOCK - 1) / MLX5_BLOCK)) blocks *= 2;
  return request <= MLX5_MOST_REQUEST_BYTES && blocks <= MLX5_MOST_BLOCKS ? blocks : 0;
}

static bool mlx5_fits(const struct ibv_qp_cap *cap) { return standin_mlx5_blocks(cap); }

static void mlx5(struct standin_device *device) {
  device->attr.vendor_id = 0x02c9;
  device->scatter_bytes = atoi(getenv("MLX5_CQE_SIZE") ?: "64") / 2;
  device->fits = mlx5_fits;
}

static void hns(struct standin_device *device) {
  device->attr.vendor_id = 0x19e5;
  device->scatter_bytes = 32;
}

static void bnxt_re(struct standin_device *device) {
  device->attr.vendor_id = 0x14e4;
  device->attr.max_sge = device->attr.max_sge_rd = 6;
  device->max_inline = 96;
  device->blames_oldest = true;
}

/* An E810. */
static void irdma(struct standin_device *device) {
  device->attr.vendor_id = 0x8086;
  device->attr.max_sge = device->attr.max_sge_rd = 13;
  device->attr.atomic_cap = IBV_ATOMIC_NONE;
  device->max_inline = 101;
  device->blames_oldest = true;
}

__attribute__((constructor)) static void add_providers(void) {
  static struct standin_provider all[] = {
      {"mlx5", mlx5}, {"hns", hns}, {"bnxt_re", bnxt_re}, {"irdma", irdma}};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) standin_add_provider(&all[i]);
}
