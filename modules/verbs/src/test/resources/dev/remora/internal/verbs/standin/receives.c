/* Receive queues. */
#include "standin.h"

void standin_init_receives(struct standin_receives *receives, uint32_t capacity, uint32_t max_sge) {
  *receives = (struct standin_receives){
      .entries = calloc(capacity, sizeof *receives->entries), .capacity = capacity,
      .max_sge = max_sge};
}

struct standin_receive *standin_take_receive(struct standin_qp *qp) {
  struct standin_receives *from = &qp->receives;
  return from->head == from->tail ? NULL : &from->entries[from->head++ % from->capacity];
}

static int post(struct standin_receives *to, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) {
  for (; wr; wr = wr->next) {
    int error = wr->num_sge > to->max_sge ? EINVAL : to->tail - to->head == to->capacity ? ENOMEM : 0;
    if (error) {
      *bad = wr;
      return error;
    }
    struct standin_receive *receive = &to->entries[to->tail++ % to->capacity];
    receive->wr_id = wr->wr_id;
    receive->num_sge = wr->num_sge;
    memcpy(receive->sge, wr->sg_list, wr->num_sge * sizeof *wr->sg_list);
    standin_resume();
  }
  return 0;
}

int standin_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) {
  LOCKED;
  if (qp->state == IBV_QPS_RESET) {
    *bad = wr;
    return EINVAL;
  }
  return post(&((struct standin_qp *)qp)->receives, wr, bad);
}
