/*
 * Runs SRD requests on a thread of its own. Each takes two steps, its effect and its completion,
 * and each step is drawn from all that wait. STANDIN_SEED seeds the draws.
 */
#include "efa.h"
#include <semaphore.h>

#define MOST_REQUESTS (1 << 14)

static struct efa_request waiting[MOST_REQUESTS];
static int count;
static uint64_t delayed;
static unsigned seed;
static sem_t news;

static bool knows(struct ibv_pd *pd, struct standin_device *peer) {
  for (struct standin_ah *ah = standin_ahs; ah; ah = ah->next)
    if (!ah->dead && ah->ibv.pd == pd && standin_device_at(&ah->attr) == peer) return true;
  return false;
}

static enum ibv_wc_status deliver(struct efa_request *request, struct standin_qp *peer, char *from) {
  struct standin_receive *receive = standin_take_receive(peer);
  if (!receive) return IBV_WC_RNR_RETRY_EXC_ERR;
  char *to = standin_local(peer->ibv.pd, receive->sge, IBV_ACCESS_LOCAL_WRITE);
  if (!to) standin_misuse("a receive with a bad key");
  if (!to || request->sge.length > receive->sge->length) return IBV_WC_REM_INV_REQ_ERR;
  memcpy(to, from, request->sge.length);
  struct ibv_wc wc = {.wr_id = receive->wr_id, .opcode = IBV_WC_RECV, .qp_num = peer->ibv.qp_num,
                      .byte_len = request->sge.length, .wc_flags = IBV_WC_WITH_IMM,
                      .imm_data = request->immediate};
  standin_complete(peer->ibv.recv_cq, &wc, NULL, 0);
  return IBV_WC_SUCCESS;
}

static enum ibv_wc_status run(struct efa_request *request) {
  struct ibv_qp *qp = &request->qp->ibv;
  struct standin_device *device = standin_device_of(qp->context);
  bool reads = request->opcode == IBV_WR_RDMA_READ, sends = request->opcode == IBV_WR_SEND_WITH_IMM;
  uint32_t length = request->sge.length;
  if (qp->state != IBV_QPS_RTS) return IBV_WC_WR_FLUSH_ERR;
  if (!request->target || !request->has_sge) return IBV_WC_LOC_QP_OP_ERR;
  if (length > (sends ? EFA_MTU : EFA_MAX_RDMA_SIZE)) return IBV_WC_LOC_LEN_ERR;
  char *local = standin_local(qp->pd, &request->sge, reads ? IBV_ACCESS_LOCAL_WRITE : 0);
  if (!local) return IBV_WC_LOC_PROT_ERR;
  if (efa_is(request->target, "efa_blocked")) return IBV_WC_RESP_TIMEOUT_ERR;
  struct standin_qp *peer = standin_find_qp(request->target, request->qp_num);
  if (!peer || peer->ibv.state != IBV_QPS_RTS || peer->attr.qkey != request->qkey)
    return IBV_WC_REM_INV_RD_REQ_ERR;
  static bool lost;
  if (sends && length > 1000 && efa_is(request->target, "efa_lossy") && !lost) {
    lost = true;
    return IBV_WC_RESP_TIMEOUT_ERR;
  }
  if (sends) return deliver(request, peer, local);
  if (!knows(peer->ibv.pd, device)) return IBV_WC_REM_OP_ERR;
  /* No key is checked for zero bytes. */
  if (!length) return IBV_WC_SUCCESS;
  char *remote = standin_remote(peer->ibv.pd, request->rkey, request->remote_addr, length,
                                reads ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE);
  if (!remote) return efa_is(device, "efa_old") ? IBV_WC_GENERAL_ERR : IBV_WC_REM_ACCESS_ERR;
  memmove(reads ? local : remote, reads ? remote : local, length);
  device->bytes_posted += length;
  return IBV_WC_SUCCESS;
}

/* False if nothing can run. */
static bool step(void) {
  LOCKED;
  for (int i = 0, first = rand_r(&seed) % MOST_REQUESTS; i < count; i++) {
    struct efa_request *request = &waiting[(first + i) % count];
    struct standin_qp *qp = request->qp;
    if (request->has_run) {
      /* An error leaves the queue pair and its other requests alone. */
      struct ibv_wc wc = {.wr_id = request->id, .status = request->status, .qp_num = qp->ibv.qp_num};
      if (wc.status == IBV_WC_GENERAL_ERR) wc.vendor_err = 7;
      standin_complete(qp->ibv.send_cq, &wc, qp, ++qp->ended);
      *request = waiting[--count];
      return true;
    }
    if (!delayed || request->remote_addr != delayed) {
      request->status = run(request);
      return request->has_run = true;
    }
  }
  return false;
}

static void *serve(void *unused) {
  for (;; sem_wait(&news))
    while (step()) {}
  return NULL;
}

static void start(void) {
  pthread_t thread;
  seed = atoi(getenv("STANDIN_SEED") ?: "1");
  sem_init(&news, 0, 0);
  pthread_create(&thread, NULL, serve, NULL);
}

static void wake(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  sem_post(&news);
}

void efa_submit(const struct efa_request *request) {
  if (count == MOST_REQUESTS) abort();
  if (request->qkey >> 31) standin_misuse("a qkey that takes privileges");
  waiting[count++] = *request;
  standin_count_posted(request->qp, request->id, request->sge.length);
  wake();
}

void efa_withdraw(struct standin_qp *qp) {
  for (int i = count - 1; i >= 0; i--)
    if (waiting[i].qp == qp) waiting[i] = waiting[--count];
}

void standin_efa_delay(uint64_t remote_addr) {
  LOCKED;
  delayed = remote_addr;
  wake();
}

bool standin_efa_is_stalled(void) {
  LOCKED;
  return count == 1 && delayed && waiting[0].remote_addr == delayed;
}
