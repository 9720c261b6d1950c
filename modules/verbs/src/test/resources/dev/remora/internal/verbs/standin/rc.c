/* What one request does at both ends of a reliable connection. */
#include "standin.h"
#include <sys/uio.h>

uint64_t standin_outage_nanos;
/* The most queue pairs that have shared the completion queue of one that sent. */
uint64_t standin_most_senders;
/* By LID. Ports reach each other only within one fabric, and a negative one is unplugged. */
int64_t standin_fabrics[64];
static uint64_t stalled_length;

struct ranges {
  struct iovec at[STANDIN_MAX_SGE];
  int count;
  uint64_t length;
};

static void append(struct ranges *ranges, void *bytes, uint64_t length) {
  ranges->at[ranges->count++] = (struct iovec){bytes, length};
  ranges->length += length;
}

static bool append_local(struct ranges *ranges, struct ibv_pd *pd, const struct ibv_sge *sge,
                         int count, unsigned access) {
  for (int i = 0; i < count; i++) {
    /* To some NICs, an entry of zero bytes is one of 2 GiB. */
    char *bytes = sge[i].length ? standin_local(pd, &sge[i], access) : NULL;
    if (!bytes) return false;
    append(ranges, bytes, sge[i].length);
  }
  return true;
}

static void copy(const struct ranges *to, const struct ranges *from) {
  const struct iovec *target = to->at;
  size_t filled = 0;
  for (const struct iovec *source = from->at; source < from->at + from->count; source++)
    for (size_t done = 0; done < source->iov_len;) {
      size_t left = source->iov_len - done, room = target->iov_len - filled;
      size_t length = left < room ? left : room;
      memmove((char *)target->iov_base + filled, (char *)source->iov_base + done, length);
      done += length;
      filled += length;
      if (filled == target->iov_len) target++, filled = 0;
    }
}

/* The other end, if it is ready and agrees on the connection. */
static struct standin_qp *peer_of(struct standin_qp *qp) {
  struct standin_qp *peer =
      standin_find_qp(standin_device_at(&qp->attr.ah_attr), qp->attr.dest_qp_num);
  return peer && (peer->ibv.state == IBV_QPS_RTR || peer->ibv.state == IBV_QPS_RTS) &&
                 standin_device_at(&peer->attr.ah_attr) == standin_device_of(qp->ibv.context) &&
                 peer->attr.dest_qp_num == qp->ibv.qp_num && peer->attr.rq_psn == qp->attr.sq_psn &&
                 peer->attr.path_mtu == qp->attr.path_mtu
             ? peer
             : NULL;
}

static char *reach(struct standin_qp *peer, uint32_t rkey, uint64_t iova, uint64_t length,
                   unsigned access) {
  if (!(peer->attr.qp_access_flags & access)) return NULL;
  return standin_remote(peer->ibv.pd, rkey, iova, length, access);
}

static int move(struct standin_qp *peer, const struct ibv_send_wr *wr, const struct ranges *local) {
  /* No key is checked for zero bytes. */
  if (!local->length) return IBV_WC_SUCCESS;
  bool reads = wr->opcode == IBV_WR_RDMA_READ;
  char *bytes = reach(peer, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, local->length,
                      reads ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE);
  if (!bytes) return IBV_WC_REM_ACCESS_ERR;
  struct ranges remote = {};
  append(&remote, bytes, local->length);
  copy(reads ? local : &remote, reads ? &remote : local);
  return IBV_WC_SUCCESS;
}

static int atomic(struct standin_qp *peer, const struct ibv_send_wr *wr,
                  const struct ranges *local) {
  uint64_t previous = wr->wr.atomic.compare_add;
  if (local->count != 1 || local->length != sizeof previous) return IBV_WC_LOC_LEN_ERR;
  if (wr->wr.atomic.remote_addr % sizeof previous) return IBV_WC_REM_INV_REQ_ERR;
  uint64_t *word = (uint64_t *)reach(peer, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr,
                                     sizeof previous, IBV_ACCESS_REMOTE_ATOMIC);
  if (!word) return IBV_WC_REM_ACCESS_ERR;
  if (wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
    previous = __atomic_fetch_add(word, previous, __ATOMIC_SEQ_CST);
  else
    __atomic_compare_exchange_n(word, &previous, wr->wr.atomic.swap, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
  memcpy(local->at[0].iov_base, &previous, sizeof previous);
  return IBV_WC_SUCCESS;
}

static bool is_stalled(const struct ranges *local) {
  return stalled_length && local->length == stalled_length;
}

void standin_stall(uint64_t length) {
  LOCKED;
  stalled_length = length;
  standin_resume();
}

static bool share_fabric(const struct standin_qp *one, const struct standin_qp *other) {
  int64_t fabric = standin_fabrics[standin_device_of(one->ibv.context)->port.lid];
  return fabric >= 0 && fabric == standin_fabrics[standin_device_of(other->ibv.context)->port.lid];
}

static bool outlasts_outage(const struct standin_qp *qp) {
  uint64_t outage = standin_outage_nanos;
  standin_outage_nanos = 0;
  /* The last try goes out after retry_cnt timeouts. */
  return qp->attr.retry_cnt * (4096ULL << qp->attr.timeout) >= outage;
}

static int deliver(struct standin_qp *peer, const struct ibv_send_wr *wr,
                   const struct ranges *local) {
  struct standin_receive *receive = standin_take_receive(peer);
  if (!receive) return STANDIN_WAITS;
  struct ibv_wc wc = {.wr_id = receive->wr_id, .qp_num = peer->ibv.qp_num, .opcode = IBV_WC_RECV,
                      .byte_len = local->length};
  if (wr->opcode != IBV_WR_SEND) wc.wc_flags = IBV_WC_WITH_IMM, wc.imm_data = wr->imm_data;
  struct ranges buffer = {}, in_completion = {};
  char small[STANDIN_MAX_SCATTER];
  int status = IBV_WC_SUCCESS;
  if (local->length &&
             !append_local(&buffer, peer->ibv.pd, receive->sge, receive->num_sge, IBV_ACCESS_LOCAL_WRITE)) {
    status = IBV_WC_REM_OP_ERR, wc.status = IBV_WC_LOC_PROT_ERR;
  } else if (local->length > buffer.length) {
    status = IBV_WC_REM_INV_REQ_ERR, wc.status = IBV_WC_LOC_LEN_ERR;
  } else if (local->length <= peer->scatter_bytes) {
    append(&in_completion, small, local->length);
    copy(&in_completion, local);
  } else {
    copy(&buffer, local);
  }
  standin_complete(peer->ibv.recv_cq, &wc, NULL, 0);
  if (in_completion.length) standin_scatter(peer->ibv.recv_cq, receive, small, local->length);
  return status;
}

int standin_execute(struct standin_qp *qp, struct standin_request *request) {
  struct standin_device *device = standin_device_of(qp->ibv.context);
  const struct ibv_send_wr *wr = &request->wr;
  bool is_atomic = wr->opcode > IBV_WR_RDMA_READ;
  bool reads = wr->opcode >= IBV_WR_RDMA_READ;
  struct ranges local = {};
  if (request->inline_length) append(&local, request->inline_bytes, request->inline_length);
  if (!append_local(&local, qp->ibv.pd, request->sge, wr->num_sge,
                    reads ? IBV_ACCESS_LOCAL_WRITE : 0))
    return IBV_WC_LOC_PROT_ERR;
  if (local.length > device->port.max_msg_sz) return IBV_WC_LOC_LEN_ERR;
  uint64_t senders = ((struct standin_cq *)qp->ibv.send_cq)->senders;
  if (senders > standin_most_senders) standin_most_senders = senders;
  struct standin_qp *peer = peer_of(qp);
  if (!peer || !share_fabric(qp, peer) || !outlasts_outage(qp)) return IBV_WC_RETRY_EXC_ERR;
  if ((reads || wr->opcode == IBV_WR_RDMA_WRITE) && is_stalled(&local)) return STANDIN_WAITS;

  int status = is_atomic                                   ? atomic(peer, wr, &local)
               : reads || wr->opcode == IBV_WR_RDMA_WRITE ? move(peer, wr, &local)
                                                           : deliver(peer, wr, &local);
  /* A responder may come to a read late, when it has run what is behind it, up to a fence. */
  if (status && wr->opcode == IBV_WR_RDMA_READ)
    for (struct standin_request *later = request->next;
         later && !(later->wr.send_flags & IBV_SEND_FENCE); later = later->next)
      standin_execute(qp, later);
  if (status == IBV_WC_SUCCESS) device->bytes_posted += local.length;
  else if (status != STANDIN_WAITS) standin_break(peer);
  return status;
}
