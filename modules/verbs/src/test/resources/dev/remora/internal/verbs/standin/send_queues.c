/* The send queues of reliable connections. Requests run in order, on the thread that frees them. */
#include "standin.h"

#define RETRY_FOR_EVER 7

uint64_t standin_most_queued_bytes, standin_fenced;

/* Whether requests are running, or a chain is being queued. Either ends with a look at all. */
static bool busy;

static enum ibv_wc_opcode completion_opcode(enum ibv_wr_opcode opcode) {
  switch (opcode) {
    case IBV_WR_RDMA_WRITE: return IBV_WC_RDMA_WRITE;
    case IBV_WR_RDMA_READ: return IBV_WC_RDMA_READ;
    case IBV_WR_ATOMIC_CMP_AND_SWP: return IBV_WC_COMP_SWAP;
    case IBV_WR_ATOMIC_FETCH_AND_ADD: return IBV_WC_FETCH_ADD;
    default: return IBV_WC_SEND;
  }
}

/* False if the oldest request has to wait. */
static bool step(struct standin_qp *qp) {
  struct standin_request *request = qp->first_waiting;
  int status = qp->ibv.state == IBV_QPS_ERR ? IBV_WC_WR_FLUSH_ERR : standin_execute(qp, request);
  if (status == STANDIN_WAITS) {
    if (qp->attr.rnr_retry == RETRY_FOR_EVER) return false;
    status = IBV_WC_RNR_RETRY_EXC_ERR;
  }
  qp->first_waiting = request->next;
  qp->ended++;
  if (status || qp->signal_all || (request->wr.send_flags & IBV_SEND_SIGNALED)) {
    struct ibv_wc wc = {.wr_id = request->wr.wr_id, .status = status, .qp_num = qp->ibv.qp_num,
                        .opcode = status ? -1 : completion_opcode(request->wr.opcode)};
    if (status && standin_device_of(qp->ibv.context)->blames_oldest)
      wc.wr_id = qp->history[qp->reported++ % qp->cap.max_send_wr].wr_id;
    else
      qp->reported = qp->ended;
    standin_complete(qp->ibv.send_cq, &wc, qp, qp->ended);
  }
  free(request);
  if (status) standin_break(qp);
  return true;
}

void standin_resume(void) {
  /* A step may break a queue pair, which comes back here. The outer call goes round again. */
  if (busy) return;
  busy = true;
  for (bool moved = true; moved;) {
    moved = false;
    for (struct standin_qp *qp = standin_qps; qp; qp = qp->next)
      if (qp->first_waiting && step(qp)) moved = true;
  }
  busy = false;
}

void standin_count_posted(struct standin_qp *qp, uint64_t wr_id, uint64_t length) {
  qp->history[qp->posted++ % qp->cap.max_send_wr] = (struct standin_posted){wr_id, qp->bytes};
  qp->bytes += length;
  uint64_t queued = qp->bytes - qp->history[qp->retired % qp->cap.max_send_wr].bytes_before;
  if (!qp->bypassed && queued > standin_most_queued_bytes) standin_most_queued_bytes = queued;
}

void standin_submit(struct standin_qp *qp, const struct standin_request *request) {
  struct standin_request *copy = malloc(sizeof *copy);
  *copy = *request;
  copy->next = NULL;
  *(qp->first_waiting ? &qp->last_waiting->next : &qp->first_waiting) = copy;
  qp->last_waiting = copy;
  uint64_t length = request->inline_length;
  for (int i = 0; i < request->wr.num_sge; i++) length += request->sge[i].length;
  standin_count_posted(qp, request->wr.wr_id, length);
  standin_fenced += !!(request->wr.send_flags & IBV_SEND_FENCE);
  standin_resume();
}

static int post(struct standin_qp *qp, const struct ibv_send_wr *wr) {
  if (qp->bypassed) standin_misuse("ibv_post_send on a queue whose ring the program writes");
  if (qp->bypassed || qp->ibv.qp_type != IBV_QPT_RC || qp->ibv.state < IBV_QPS_RTS ||
      wr->opcode > IBV_WR_ATOMIC_FETCH_AND_ADD || wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM ||
      wr->num_sge > qp->cap.max_send_sge)
    return EINVAL;
  if (qp->posted - qp->retired >= qp->cap.max_send_wr) return ENOMEM;
  struct standin_request request = {.wr = *wr};
  /* Providers leave empty entries out. */
  request.wr.num_sge = 0;
  for (int i = 0; i < wr->num_sge; i++)
    if (wr->sg_list[i].length) request.sge[request.wr.num_sge++] = wr->sg_list[i];
  if (wr->send_flags & IBV_SEND_INLINE) {
    if (wr->opcode >= IBV_WR_RDMA_READ) return EINVAL;
    for (struct ibv_sge *sge = wr->sg_list; sge < wr->sg_list + wr->num_sge; sge++) {
      if (sge->length > qp->cap.max_inline_data - request.inline_length) return ENOMEM;
      memcpy(request.inline_bytes + request.inline_length, (void *)sge->addr, sge->length);
      request.inline_length += sge->length;
    }
    request.wr.num_sge = 0;
  }
  standin_submit(qp, &request);
  return 0;
}

int standin_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  LOCKED;
  int error = 0;
  busy = true;
  while (wr && !(error = post((struct standin_qp *)qp, wr))) wr = wr->next;
  if (error) *bad = wr;
  busy = false;
  standin_resume();
  return error;
}
