/*
 * A stand-in libibverbs.so.1 with one device that moves nothing. A post reads each request as any
 * provider must, and completes the signalled ones at once. It takes no lock, builds no descriptor
 * and rings no doorbell, so nearly all the time that is measured on it is its caller's.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_query_port

enum { MAX_DEPTH = 4096, KEY = 0x1234 };

struct queue {
  struct ibv_cq cq;
  unsigned head, tail;
  uint64_t ids[MAX_DEPTH];
};

/* The sum of all that was read. Two callers that post the same requests add the same to it. */
static uint64_t digest;

uint64_t take_digest(void) {
  uint64_t taken = digest;
  digest = 0;
  return taken;
}

static uint64_t read_inline(const struct ibv_sge *range) {
  const unsigned char *bytes = (const unsigned char *)(uintptr_t)range->addr;
  uint64_t sum = 0, word;
  uint32_t at = 0;
  for (; at + sizeof word <= range->length; at += sizeof word) {
    memcpy(&word, bytes + at, sizeof word);
    sum += word;
  }
  for (; at < range->length; at++) sum += bytes[at];
  return sum;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **refused) {
  struct queue *queue = (struct queue *)qp->send_cq;
  uint64_t sum = 1;
  for (; wr; wr = wr->next) {
    sum += wr->opcode + wr->send_flags + wr->wr.rdma.remote_addr + wr->wr.rdma.rkey;
    for (int i = 0; i < wr->num_sge; i++) {
      const struct ibv_sge *range = &wr->sg_list[i];
      sum += range->length;
      sum += wr->send_flags & IBV_SEND_INLINE ? read_inline(range) : range->addr + range->lkey;
    }
    if (wr->send_flags & IBV_SEND_SIGNALED) {
      if (queue->tail - queue->head == MAX_DEPTH) {
        *refused = wr;
        return ENOMEM;
      }
      queue->ids[queue->tail++ % MAX_DEPTH] = wr->wr_id;
    }
  }
  digest += sum;
  return 0;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *out) {
  struct queue *queue = (struct queue *)cq;
  int count = 0;
  for (; count < most && queue->head != queue->tail; count++) {
    out[count].wr_id = queue->ids[queue->head++ % MAX_DEPTH];
    out[count].status = IBV_WC_SUCCESS;
  }
  return count;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only) { return 0; }

/* The rest is as little as it takes to open the device and connect a queue pair. */

#define NEW(type, ...) memcpy(malloc(sizeof(type)), &(type){__VA_ARGS__}, sizeof(type))

static int release(void *object) {
  free(object);
  return 0;
}

static struct ibv_device device = {.name = "nothing0"};
static struct ibv_device *devices[] = {&device, NULL};

struct ibv_device **ibv_get_device_list(int *count) {
  if (count) *count = 1;
  return devices;
}

void ibv_free_device_list(struct ibv_device **list) {}

const char *ibv_get_device_name(struct ibv_device *named) { return named->name; }

struct ibv_context *ibv_open_device(struct ibv_device *opened) {
  return NEW(struct ibv_context, .device = opened, .async_fd = eventfd(0, EFD_CLOEXEC),
             .ops = {.post_send = post_send, .poll_cq = poll_cq, .req_notify_cq = req_notify_cq});
}

int ibv_close_device(struct ibv_context *context) {
  close(context->async_fd);
  return release(context);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) {
  *attr = (struct ibv_device_attr){
      .phys_port_cnt = 1, .max_mr_size = UINT64_MAX, .max_qp_wr = MAX_DEPTH, .max_cqe = MAX_DEPTH,
      .vendor_id = 0xffffff, .max_sge = 30, .max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16};
  return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *out) {
  struct ibv_port_attr *attr = (struct ibv_port_attr *)out;
  attr->state = IBV_PORT_ACTIVE;
  attr->active_mtu = IBV_MTU_4096;
  attr->max_msg_sz = 1 << 30;
  attr->link_layer = IBV_LINK_LAYER_INFINIBAND;
  attr->gid_tbl_len = 1;
  attr->lid = 1;
  return 0;
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t size) {
  *entry = (struct ibv_gid_entry){.gid.raw = {0xfe, 0x80, [15] = 1}, .gid_type = IBV_GID_TYPE_IB};
  return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
  return NEW(struct ibv_pd, .context = context);
}

int ibv_dealloc_pd(struct ibv_pd *pd) { return release(pd); }

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *start, size_t length, uint64_t iova,
                                unsigned access) {
  return NEW(struct ibv_mr, .lkey = KEY, .rkey = KEY);
}

int ibv_dereg_mr(struct ibv_mr *mr) { return release(mr); }

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
  return NEW(struct ibv_comp_channel, .context = context, .fd = eventfd(0, EFD_CLOEXEC));
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) {
  close(channel->fd);
  return release(channel);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *user,
                             struct ibv_comp_channel *channel, int vector) {
  return NEW(struct queue, .cq.context = context);
}

int ibv_destroy_cq(struct ibv_cq *cq) { return release(cq); }

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
  return NEW(struct ibv_qp, .context = pd->context, .send_cq = attr->send_cq, .qp_num = 1);
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask) {
  qp->state = attr->qp_state;
  return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
                 struct ibv_qp_init_attr *init) {
  attr->qp_state = qp->state;
  return 0;
}

int ibv_destroy_qp(struct ibv_qp *qp) { return release(qp); }

static int no_event(void) {
  errno = EAGAIN;
  return -1;
}

int ibv_get_cq_event(struct ibv_comp_channel *from, struct ibv_cq **cq, void **user) {
  return no_event();
}

int ibv_get_async_event(struct ibv_context *from, struct ibv_async_event *event) {
  return no_event();
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count) {}

void ibv_ack_async_event(struct ibv_async_event *event) {}

const char *ibv_event_type_str(enum ibv_event_type type) { return "an event"; }

const char *ibv_port_state_str(enum ibv_port_state state) { return "a state"; }

const char *ibv_wc_status_str(enum ibv_wc_status status) { return "a status"; }
