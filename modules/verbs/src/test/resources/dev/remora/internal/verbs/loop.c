/*
 * What a careful C program does to post writes and collect them. It sends inline and asks for
 * completions by the rules of SendRing. It is a library apart from the provider, so that the
 * compiler cannot see through the provider's function pointers.
 */
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdlib.h>

enum { DEPTH = 512, INLINE_BYTES = 64, SIGNAL_EVERY = DEPTH / 4, SIGNAL_BYTES = 16 << 10 };
enum { POLL_BATCH = 32 };

struct operation {
  const void *bytes;
  uint64_t local, remote;
  uint32_t length, lkey, rkey;
};

struct loop {
  struct ibv_qp *qp;
  struct ibv_cq *cq;
  int count;
  struct operation operations[DEPTH];

  const struct operation *in_flight[DEPTH];
  uint64_t oldest, next, done_bytes;
  unsigned unsent, unsignalled, unsignalled_bytes;
  struct ibv_send_wr requests[DEPTH];
  struct ibv_sge ranges[DEPTH];
};

/* A loop lasts as long as its process. */
struct loop *loop_create(void) {
  struct ibv_context *context = ibv_open_device(ibv_get_device_list(NULL)[0]);
  struct loop *loop = calloc(1, sizeof *loop);
  loop->cq = ibv_create_cq(context, DEPTH, NULL, NULL, 0);
  loop->qp = ibv_create_qp(ibv_alloc_pd(context), &(struct ibv_qp_init_attr){.send_cq = loop->cq});
  return loop;
}

/* Adds a write to those that go with each doorbell. */
void loop_add(struct loop *loop, const void *bytes, uint64_t local, uint32_t lkey, uint64_t remote,
              uint32_t rkey, uint32_t length) {
  loop->operations[loop->count++] = (struct operation){bytes, local, remote, length, lkey, rkey};
}

static bool post(struct loop *loop, const struct operation *operation) {
  if (loop->next - loop->oldest == DEPTH) return false;
  bool inlined = operation->length <= INLINE_BYTES;
  unsigned flags = inlined ? IBV_SEND_INLINE : 0;
  loop->unsignalled_bytes += operation->length;
  if (++loop->unsignalled == SIGNAL_EVERY || loop->unsignalled_bytes >= SIGNAL_BYTES) {
    flags |= IBV_SEND_SIGNALED;
    loop->unsignalled = loop->unsignalled_bytes = 0;
  }
  struct ibv_sge *range = &loop->ranges[loop->unsent];
  range->addr = inlined ? (uintptr_t)operation->bytes : operation->local;
  range->length = operation->length;
  range->lkey = operation->lkey;
  struct ibv_send_wr *request = &loop->requests[loop->unsent++];
  request->wr_id = loop->next;
  request->next = request + 1;
  request->sg_list = range;
  request->num_sge = 1;
  request->opcode = IBV_WR_RDMA_WRITE;
  request->send_flags = flags;
  request->wr.rdma.remote_addr = operation->remote;
  request->wr.rdma.rkey = operation->rkey;
  loop->in_flight[loop->next++ % DEPTH] = operation;
  return true;
}

static bool progress(struct loop *loop) {
  if (loop->unsent > 0) {
    struct ibv_send_wr *last = &loop->requests[loop->unsent - 1], *refused;
    last->next = NULL;
    last->send_flags |= IBV_SEND_SIGNALED;
    loop->unsent = loop->unsignalled = loop->unsignalled_bytes = 0;
    if (ibv_post_send(loop->qp, loop->requests, &refused) != 0) return false;
  }
  struct ibv_wc polled[POLL_BATCH];
  int count = ibv_poll_cq(loop->cq, POLL_BATCH, polled);
  for (int i = 0; i < count; i++) {
    if (polled[i].status != IBV_WC_SUCCESS) return false;
    while (loop->oldest <= polled[i].wr_id) {
      loop->done_bytes += loop->in_flight[loop->oldest++ % DEPTH]->length;
    }
  }
  return count >= 0;
}

/* Returns the bytes of the writes that finished, or -1 after an error. */
int64_t loop_run(struct loop *loop, int doorbells) {
  loop->done_bytes = 0;
  for (int doorbell = 0; doorbell < doorbells; doorbell++) {
    for (int i = 0; i < loop->count; i++) {
      if (!post(loop, &loop->operations[i])) return -1;
    }
    if (!progress(loop)) return -1;
  }
  return loop->done_bytes;
}
