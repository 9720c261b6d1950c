/* The life of a queue pair: its limits, its states, and the attributes of each step. */
#include "standin.h"

struct standin_qp *standin_qps;

/* Above 16 bits, so that a number that was cut short shows. */
static uint32_t next_number = 0x10001;

static void count_uses(struct ibv_qp *qp, int change) {
  ((struct standin_pd *)qp->pd)->users += change;
  ((struct standin_cq *)qp->recv_cq)->users += change;
  struct standin_cq *cq = (struct standin_cq *)qp->send_cq;
  cq->users += change;
  cq->senders += change;
}

struct standin_qp *standin_new_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init) {
  struct standin_device *device = standin_device_of(pd->context);
  struct ibv_qp_cap *cap = &init->cap;
  if (!init->send_cq || !init->recv_cq || init->send_cq->context != pd->context ||
      init->recv_cq->context != pd->context || cap->max_send_wr > device->attr.max_qp_wr ||
      cap->max_recv_wr > device->attr.max_qp_wr || cap->max_send_sge > device->attr.max_sge ||
      cap->max_recv_sge > device->attr.max_sge || cap->max_inline_data > device->max_inline ||
      (device->fits && !device->fits(cap)))
    return FAIL(EINVAL);
  if (init->sq_sig_all && device->scatter_bytes)
    standin_misuse("with sq_sig_all, mlx5 copies the responses of small reads with the CPU");
  int made = 0;
  for (struct standin_qp *other = standin_qps; other; other = other->next)
    made += standin_device_of(other->ibv.context) == device;
  if (made == device->attr.max_qp) return FAIL(ENOMEM);
  struct standin_qp *qp = calloc(1, sizeof *qp);
  qp->ibv = (struct ibv_qp){.context = pd->context, .qp_context = init->qp_context, .pd = pd,
                            .send_cq = init->send_cq, .recv_cq = init->recv_cq,
                            .qp_num = next_number++, .qp_type = init->qp_type};
  qp->cap = *cap;
  qp->signal_all = init->sq_sig_all;
  qp->scatter_bytes = device->scatter_bytes;
  qp->history = calloc(cap->max_send_wr, sizeof *qp->history);
  standin_init_receives(&qp->receives, cap->max_recv_wr, cap->max_recv_sge);
  count_uses(&qp->ibv, 1);
  qp->next = standin_qps;
  return standin_qps = qp;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init) {
  LOCKED;
  if (init->qp_type != IBV_QPT_RC || !standin_device_of(pd->context)->has_rc)
    return FAIL(EOPNOTSUPP);
  return (struct ibv_qp *)standin_new_qp(pd, init);
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *ibv) {
  struct standin_qp *qp = (struct standin_qp *)ibv;
  return qp->extended ? &qp->ex : NULL;
}

struct standin_qp *standin_find_qp(struct standin_device *device, uint32_t qp_num) {
  for (struct standin_qp *qp = standin_qps; qp; qp = qp->next)
    if (qp->ibv.qp_num == qp_num && standin_device_of(qp->ibv.context) == device) return qp;
  return NULL;
}

void standin_break(struct standin_qp *qp) {
  if (qp->ibv.state == IBV_QPS_ERR) return;
  qp->ibv.state = IBV_QPS_ERR;
  for (struct standin_receive *receive; (receive = standin_take_receive(qp));) {
    struct ibv_wc wc = {
        .wr_id = receive->wr_id, .status = IBV_WC_WR_FLUSH_ERR, .qp_num = qp->ibv.qp_num};
    standin_complete(qp->ibv.recv_cq, &wc, NULL, 0);
  }
  if (qp->on_error) qp->on_error(qp);
  standin_resume();
}

static void rc_masks(enum ibv_qp_state to, int *required, int *optional) {
  if (to == IBV_QPS_INIT) {
    *required = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
  } else if (to == IBV_QPS_RTR) {
    *required = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    *optional = IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX;
  } else {
    *required = IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                IBV_QP_RNR_RETRY;
    *optional = IBV_QP_ACCESS_FLAGS | IBV_QP_MIN_RNR_TIMER;
  }
}

int ibv_modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask) {
  LOCKED;
  struct standin_qp *qp = (struct standin_qp *)ibv;
  struct standin_device *device = standin_device_of(ibv->context);
  if (mask == IBV_QP_STATE && attr->qp_state == IBV_QPS_ERR) {
    standin_break(qp);
    return 0;
  }
  if (!(mask & IBV_QP_STATE) || attr->qp_state != ibv->state + 1 || attr->qp_state > IBV_QPS_RTS)
    return EINVAL;
  int required = 0, optional = 0;
  (qp->masks ?: rc_masks)(attr->qp_state, &required, &optional);
  if ((mask & required) != required || (mask & ~(IBV_QP_STATE | required | optional))) return EINVAL;

  struct ibv_qp_attr next = qp->attr;
#define TAKE(bit, field, valid)  \
  if (mask & bit) {              \
    if (!(valid)) return EINVAL; \
    next.field = attr->field;    \
  }
  TAKE(IBV_QP_PORT, port_num, attr->port_num == 1)
  TAKE(IBV_QP_PKEY_INDEX, pkey_index, attr->pkey_index < device->port.pkey_tbl_len)
  TAKE(IBV_QP_ACCESS_FLAGS, qp_access_flags, true)
  TAKE(IBV_QP_QKEY, qkey, true)
  TAKE(IBV_QP_AV, ah_attr, attr->ah_attr.port_num == 1 && attr->ah_attr.grh.sgid_index == 0)
  TAKE(IBV_QP_PATH_MTU, path_mtu, attr->path_mtu && attr->path_mtu <= device->port.max_mtu)
  TAKE(IBV_QP_DEST_QPN, dest_qp_num, attr->dest_qp_num < 1 << 24)
  TAKE(IBV_QP_RQ_PSN, rq_psn, attr->rq_psn < 1 << 24)
  TAKE(IBV_QP_SQ_PSN, sq_psn, attr->sq_psn < 1 << 24)
  TAKE(IBV_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic,
       attr->max_dest_rd_atomic <= device->attr.max_qp_rd_atom)
  TAKE(IBV_QP_MAX_QP_RD_ATOMIC, max_rd_atomic,
       attr->max_rd_atomic <= device->attr.max_qp_init_rd_atom)
  TAKE(IBV_QP_MIN_RNR_TIMER, min_rnr_timer, attr->min_rnr_timer < 32)
  TAKE(IBV_QP_TIMEOUT, timeout, attr->timeout < 32)
  TAKE(IBV_QP_RETRY_CNT, retry_cnt, attr->retry_cnt < 8)
  TAKE(IBV_QP_RNR_RETRY, rnr_retry, attr->rnr_retry < 8)
  qp->attr = next;
  ibv->state = attr->qp_state;
  return 0;
}

int ibv_query_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask,
                 struct ibv_qp_init_attr *init) {
  LOCKED;
  struct standin_qp *qp = (struct standin_qp *)ibv;
  *attr = qp->attr;
  attr->qp_state = ibv->state;
  attr->cap = init->cap = qp->cap;
  return 0;
}

int ibv_destroy_qp(struct ibv_qp *ibv) {
  LOCKED;
  struct standin_qp *qp = (struct standin_qp *)ibv, **link = &standin_qps;
  if (qp->on_destroy) qp->on_destroy(qp);
  while (*link != qp) link = &(*link)->next;
  *link = qp->next;
  for (struct standin_request *request; (request = qp->first_waiting); free(request))
    qp->first_waiting = request->next;
  standin_discard_completions(ibv->send_cq, ibv->qp_num);
  standin_discard_completions(ibv->recv_cq, ibv->qp_num);
  standin_drop_events(ibv->context, qp);
  count_uses(ibv, -1);
  free(qp->receives.entries);
  free(qp->history);
  free(qp);
  standin_resume();
  return 0;
}
