/*
 * A stand-in EFA: every device whose name starts with "efa". A name may go on to say what is wrong
 * with it: efa_nowrite, efa_noread, efa_blocked, which gets no packet, efa_lossy, which loses the
 * first send to it of more than 1000 bytes, or efa_old, whose provider calls a refusal a general
 * error.
 *
 * efa.c takes requests, efa_fabric.c runs them, and libefa.c has the provider's own functions.
 */
#pragma once
#include "standin.h"

#define EFA_MTU 8928
/* Far below the real limit, and no power of two, so that chunks follow it. */
#define EFA_MAX_RDMA_SIZE (192 << 10)
#define EFA_MAX_SQ_WR 512
#define EFA_MAX_RQ_WR 32768

struct efa_request {
  struct standin_qp *qp;
  uint64_t id, remote_addr;
  enum ibv_wr_opcode opcode;
  uint32_t rkey, qp_num, qkey;
  __be32 immediate;
  struct ibv_sge sge;
  struct standin_device *target;
  bool has_sge, has_run;
  enum ibv_wc_status status;
};

bool efa_is(struct standin_device *device, const char *prefix);
struct ibv_qp *efa_new_qp(struct ibv_qp_init_attr_ex *init);

void efa_submit(const struct efa_request *request);
/* Forgets a queue pair's requests. */
void efa_withdraw(struct standin_qp *qp);

/* For tests; both take the lock. Requests for this remote address wait until another is named. */
void standin_efa_delay(uint64_t remote_addr);
/* Whether the only request without a completion is one that is delayed. */
bool standin_efa_is_stalled(void);
