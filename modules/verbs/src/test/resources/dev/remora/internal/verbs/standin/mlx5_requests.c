/* Reads one request in mlx5's format. */
#include "mlx5.h"

static int verbs_opcode(uint8_t opcode) {
  switch (opcode) {
    case MLX5_OPCODE_RDMA_WRITE: return IBV_WR_RDMA_WRITE;
    case MLX5_OPCODE_SEND: return IBV_WR_SEND;
    case MLX5_OPCODE_SEND_IMM: return IBV_WR_SEND_WITH_IMM;
    case MLX5_OPCODE_RDMA_READ: return IBV_WR_RDMA_READ;
    case MLX5_OPCODE_ATOMIC_CS: return IBV_WR_ATOMIC_CMP_AND_SWP;
    case MLX5_OPCODE_ATOMIC_FA: return IBV_WR_ATOMIC_FETCH_AND_ADD;
    default: return -1;
  }
}

static const char *parse_data(const struct standin_qp *qp, const char *at, const char *end,
                              struct standin_request *request) {
  const struct mlx5_wqe_inl_data_seg *header = (const void *)at;
  if (at < end && (be32toh(header->byte_count) & MLX5_INLINE_SEG)) {
    uint32_t length = be32toh(header->byte_count) & ~MLX5_INLINE_SEG;
    if (request->wr.opcode >= IBV_WR_RDMA_READ) return "it reads into inline bytes";
    if (length > qp->cap.max_inline_data) return "it has too many inline bytes";
    if (at + (sizeof *header + length + 15) / 16 * 16 != end) return "its inline bytes misfit it";
    memcpy(request->inline_bytes, header + 1, request->inline_length = length);
    return NULL;
  }
  for (const struct mlx5_wqe_data_seg *entry = (const void *)at; (char *)entry < end; entry++) {
    uint32_t length = be32toh(entry->byte_count);
    if (request->wr.num_sge == qp->cap.max_send_sge) return "it has too many scatter entries";
    if (!length || (length & MLX5_INLINE_SEG)) return "a scatter entry has 2 GiB or more";
    request->sge[request->wr.num_sge++] =
        (struct ibv_sge){be64toh(entry->addr), length, be32toh(entry->lkey)};
  }
  return NULL;
}

const char *standin_mlx5_parse(const struct standin_qp *qp, const char *wqe, unsigned size,
                               struct standin_request *request) {
  const struct mlx5_wqe_ctrl_seg *control = (const void *)wqe;
  const struct mlx5_wqe_raddr_seg *remote = (const void *)(control + 1);
  const struct mlx5_wqe_atomic_seg *operands = (const void *)(remote + 1);
  struct ibv_send_wr *wr = &request->wr;
  int opcode = verbs_opcode(be32toh(control->opmod_idx_opcode));
  bool sends = opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
  bool atomic = opcode > IBV_WR_RDMA_READ;
  const void *data = sends ? (void *)remote : atomic ? (void *)(operands + 1) : (void *)operands;

  if (opcode < 0 || be32toh(control->opmod_idx_opcode) >> 24) return "its opcode is unknown";
  if ((char *)data > wqe + size) return "it is too short for its opcode";
  if (control->signature || control->dci_stream_channel_id || (!sends && remote->reserved) ||
      (control->fm_ce_se & ~(MLX5_WQE_CTRL_CQ_UPDATE | MLX5_WQE_CTRL_FENCE)) ||
      (control->imm && opcode != IBV_WR_SEND_WITH_IMM))
    return "a field that it has no use for is not zero";

  wr->opcode = opcode;
  wr->imm_data = control->imm;
  if (control->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE) wr->send_flags |= IBV_SEND_SIGNALED;
  if (control->fm_ce_se & MLX5_WQE_CTRL_FENCE) wr->send_flags |= IBV_SEND_FENCE;
  if (atomic) {
    bool adds = opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
    wr->wr.atomic.remote_addr = be64toh(remote->raddr);
    wr->wr.atomic.rkey = be32toh(remote->rkey);
    wr->wr.atomic.compare_add = be64toh(adds ? operands->swap_add : operands->compare);
    wr->wr.atomic.swap = be64toh(operands->swap_add);
  } else if (!sends) {
    wr->wr.rdma.remote_addr = be64toh(remote->raddr);
    wr->wr.rdma.rkey = be32toh(remote->rkey);
  }
  return parse_data(qp, data, wqe + size, request);
}
