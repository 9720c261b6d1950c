/*
 * A stand-in for libmlx5, for devices whose names start with mlx5. It hands out rings, and its
 * thread plays the NIC. MLX5_CQE_SIZE may be 128, as with the real one. STANDIN_MLX5_BLOCKS makes
 * send queues smaller than the real one would.
 */
#include "mlx5.h"

bool mlx5dv_is_supported(struct ibv_device *device) { return !strncmp(device->name, "mlx5", 4); }

static uint32_t power_of_two(uint32_t least) {
  uint32_t power = 1;
  while (power < least) power *= 2;
  return power;
}

static uint32_t setting(const char *name, uint32_t otherwise) {
  return getenv(name) ? atoi(getenv(name)) : otherwise;
}

static void free_sends(struct standin_qp *qp) {
  struct mlx5_send_ring *ring = qp->provider_data;
  standin_break(qp);
  standin_mlx5_serve_sends(qp);
  if (be32toh(ring->record[MLX5_SND_DBR]) != (uint16_t)ring->read)
    standin_misuse("the doorbell record names requests for which no doorbell rang");
  free(ring->blocks);
  free(ring);
}

static void free_completions(struct standin_cq *cq) {
  struct mlx5_completion_ring *ring = cq->provider_data;
  free(ring->entries);
  free(ring->ends);
  free(ring);
}

static void *play_nic(void *unused) {
  for (;; usleep(20)) {
    LOCKED;
    for (struct standin_qp *qp = standin_qps; qp; qp = qp->next)
      if (qp->on_destroy == free_sends) {
        standin_mlx5_serve_arming((struct standin_cq *)qp->ibv.send_cq);
        standin_mlx5_serve_sends(qp);
      }
  }
  return NULL;
}

static void start_nic(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, play_nic, NULL);
}

static void hand_out_sends(struct standin_qp *qp, struct mlx5dv_qp *out) {
  struct mlx5_send_ring *ring = calloc(1, sizeof *ring);
  ring->block_count = setting("STANDIN_MLX5_BLOCKS", standin_mlx5_blocks(&qp->cap));
  ring->blocks = aligned_alloc(MLX5_SEND_WQE_BB, ring->block_count * MLX5_SEND_WQE_BB);
  memset(ring->blocks, 0xa5, ring->block_count * MLX5_SEND_WQE_BB);
  qp->provider_data = ring;
  qp->on_destroy = free_sends;
  qp->bypassed = true;
  out->dbrec = ring->record;
  out->sq.buf = ring->blocks;
  out->sq.wqe_cnt = ring->block_count;
  out->sq.stride = MLX5_SEND_WQE_BB;
  out->bf.reg = ring->halves;
  out->bf.size = REGISTER_HALF;
}

static void hand_out_completions(struct standin_cq *cq, struct mlx5dv_cq *out) {
  static uint32_t next_number = 0x80001;
  struct mlx5_completion_ring *ring = calloc(1, sizeof *ring);
  ring->entry_count = power_of_two(cq->ibv.cqe + 1);
  ring->entry_size = setting("MLX5_CQE_SIZE", sizeof(struct mlx5_cqe64));
  ring->number = next_number++;
  ring->entries = calloc(ring->entry_count, ring->entry_size);
  ring->ends = calloc(2 * ring->entry_count, sizeof *ring->ends);
  for (uint32_t i = 1; i <= ring->entry_count; i++)
    ((struct mlx5_cqe64 *)(ring->entries + i * ring->entry_size))[-1].op_own = MLX5_CQE_INVALID << 4;
  cq->provider_data = ring;
  cq->deliver = standin_mlx5_deliver;
  cq->on_destroy = free_completions;
  *out = (struct mlx5dv_cq){.buf = ring->entries, .dbrec = ring->record, .cqn = ring->number,
                            .cqe_cnt = ring->entry_count, .cqe_size = ring->entry_size,
                            .cq_uar = ring->page};
}

/* It knows one use: an unused queue pair together with the queue that only its sends end in. */
int mlx5dv_init_obj(struct mlx5dv_obj *obj, uint64_t kinds) {
  LOCKED;
  if (kinds != (MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ)) return EOPNOTSUPP;
  struct standin_qp *qp = (struct standin_qp *)obj->qp.in;
  if (!mlx5dv_is_supported(qp->ibv.context->device)) return EOPNOTSUPP;
  if (qp->ibv.send_cq != obj->cq.in || qp->posted || qp->bypassed || obj->qp.out->comp_mask)
    return EINVAL;
  hand_out_sends(qp, obj->qp.out);
  hand_out_completions((struct standin_cq *)obj->cq.in, obj->cq.out);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return pthread_once(&once, start_nic);
}
