/* What an EFA says of itself, and the ibv_wr_* functions of its SRD queue pairs. */
#include "efa.h"

/* The requests between ibv_wr_start and ibv_wr_complete. */
struct session {
  uint64_t allowed;
  bool open;
  pthread_t thread;
  int error, count;
  struct efa_request requests[];
};

static struct session *session_of(struct ibv_qp_ex *qp) {
  return ((struct standin_qp *)qp)->provider_data;
}

static void start(struct ibv_qp_ex *qp) {
  struct session *session = session_of(qp);
  if (session->open) standin_misuse("ibv_wr_start would wait for its own lock");
  *session = (struct session){.allowed = session->allowed, .open = true, .thread = pthread_self()};
}

static void begin(struct ibv_qp_ex *ex, uint64_t operation, struct efa_request request) {
  LOCKED;
  struct standin_qp *qp = (struct standin_qp *)ex;
  struct session *session = session_of(ex);
  if (!session->open) standin_misuse("a request without ibv_wr_start");
  if (!(session->allowed & operation)) standin_misuse("a request that send_ops_flags left out");
  if (session->error) return;
  request.qp = qp;
  request.id = ex->wr_id;
  if (qp->ibv.state != IBV_QPS_RTS || ex->wr_flags != IBV_SEND_SIGNALED) session->error = EINVAL;
  else if (qp->posted - qp->retired + session->count >= qp->cap.max_send_wr) session->error = ENOMEM;
  else session->requests[session->count++] = request;
}

static void rdma_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr) {
  begin(qp, IBV_QP_EX_WITH_RDMA_READ,
        (struct efa_request){.opcode = IBV_WR_RDMA_READ, .rkey = rkey, .remote_addr = addr});
}

static void rdma_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr) {
  begin(qp, IBV_QP_EX_WITH_RDMA_WRITE,
        (struct efa_request){.opcode = IBV_WR_RDMA_WRITE, .rkey = rkey, .remote_addr = addr});
}

static void send_imm(struct ibv_qp_ex *qp, __be32 immediate) {
  begin(qp, IBV_QP_EX_WITH_SEND_WITH_IMM,
        (struct efa_request){.opcode = IBV_WR_SEND_WITH_IMM, .immediate = immediate});
}

static struct efa_request *newest(struct ibv_qp_ex *qp) {
  struct session *session = session_of(qp);
  if (!session->count && !session->error) session->error = EINVAL;
  return session->error ? NULL : &session->requests[session->count - 1];
}

static void set_sge_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *list) {
  if (count != 1) session_of(qp)->error = EINVAL;
  struct efa_request *request = newest(qp);
  if (request) request->sge = *list, request->has_sge = true;
}

static void set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t addr, uint32_t length) {
  set_sge_list(qp, 1, &(struct ibv_sge){.addr = addr, .length = length, .lkey = lkey});
}

static void set_ud_addr(struct ibv_qp_ex *qp, struct ibv_ah *ah, uint32_t qp_num, uint32_t qkey) {
  struct efa_request *request = newest(qp);
  if (!request) return;
  struct ibv_ah_attr *path = &((struct standin_ah *)ah)->attr;
  bool valid = !((struct standin_ah *)ah)->dead && ah->pd == qp->qp_base.pd && path->is_global;
  request->target = valid ? standin_device_at(path) : NULL;
  request->qp_num = qp_num;
  request->qkey = qkey;
}

static int complete(struct ibv_qp_ex *qp) {
  LOCKED;
  struct session *session = session_of(qp);
  if (!session->open || !pthread_equal(session->thread, pthread_self()))
    standin_misuse("ibv_wr_complete on a thread that does not hold the lock");
  session->open = false;
  for (int i = 0; i < session->count && !session->error; i++) efa_submit(&session->requests[i]);
  return session->error;
}

static void masks(enum ibv_qp_state to, int *required, int *optional) {
  *required = to == IBV_QPS_INIT  ? IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY
              : to == IBV_QPS_RTS ? IBV_QP_SQ_PSN
                                  : 0;
  *optional = IBV_QP_QKEY | (to == IBV_QPS_RTS ? IBV_QP_RNR_RETRY : IBV_QP_PKEY_INDEX);
}

static void on_destroy(struct standin_qp *qp) {
  if (session_of(&qp->ex)->open) standin_misuse("ibv_destroy_qp before ibv_wr_complete");
  efa_withdraw(qp);
  free(qp->provider_data);
}

struct ibv_qp *efa_new_qp(struct ibv_qp_init_attr_ex *init) {
  /* The extended attributes start with the plain ones. */
  struct standin_qp *qp = standin_new_qp(init->pd, (struct ibv_qp_init_attr *)init);
  if (!qp) return NULL;
  struct session *session =
      calloc(1, sizeof *session + qp->cap.max_send_wr * sizeof *session->requests);
  session->allowed = init->send_ops_flags;
  qp->provider_data = session;
  qp->extended = true;
  qp->masks = masks;
  qp->on_destroy = on_destroy;
  qp->ex.wr_start = start;
  qp->ex.wr_rdma_read = rdma_read;
  qp->ex.wr_rdma_write = rdma_write;
  qp->ex.wr_send_imm = send_imm;
  qp->ex.wr_set_sge = set_sge;
  qp->ex.wr_set_sge_list = set_sge_list;
  qp->ex.wr_set_ud_addr = set_ud_addr;
  qp->ex.wr_complete = complete;
  return &qp->ibv;
}

bool efa_is(struct standin_device *device, const char *prefix) {
  return !strncmp(device->ibv.name, prefix, strlen(prefix));
}

static void describe(struct standin_device *device) {
  struct ibv_device_attr *attr = &device->attr;
  attr->vendor_id = 0x1d0f;
  attr->max_qp = 256;
  attr->max_qp_wr = EFA_MAX_SQ_WR;
  attr->max_sge = 2;
  attr->max_sge_rd = 1;
  attr->max_qp_rd_atom = attr->max_qp_init_rd_atom = 0;
  attr->atomic_cap = IBV_ATOMIC_NONE;
  device->port.lid = device->port.sm_lid = 0;
  device->port.link_layer = IBV_LINK_LAYER_UNSPECIFIED;
  device->port.max_msg_sz = EFA_MTU;
  device->max_inline = 32;
  device->has_rc = false;
  device->refused_access = IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND;
}

__attribute__((constructor)) static void add_provider(void) {
  static struct standin_provider provider = {.prefix = "efa", .describe = describe};
  standin_add_provider(&provider);
}
