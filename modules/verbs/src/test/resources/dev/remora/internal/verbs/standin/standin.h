/*
 * A stand-in for libibverbs that moves real bytes between its devices, within one process.
 *
 * STANDIN_DEVICES lists the devices. The start of a name picks the provider; a name that no provider
 * claims is a plain RC device. A file libX.c becomes libX.so.1, and all others libibverbs.so.1.
 *
 * One lock guards everything. Verbs take it; standin_ functions and hooks count on it, unless they
 * say otherwise.
 */
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STANDIN_MAX_SGE 30
#define STANDIN_MAX_INLINE 512
#define STANDIN_MAX_SCATTER 64

/* Holds the lock, which is recursive, to the end of the block. */
#define LOCKED __attribute__((cleanup(standin_unlock), unused)) int locked_ = standin_lock()
int standin_lock(void);
void standin_unlock(int *unused);

/* For constructors: `return FAIL(EINVAL);` */
#define FAIL(error) (errno = (error), NULL)

/* Reports what no correct program does. StandIns fails a run that has such a line. */
void standin_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct standin_device;
struct standin_context;

/* A kind of device. Each hook may be NULL. */
struct standin_provider {
  const char *prefix;
  /* Changes the attributes, which are those of a plain RC device on InfiniBand. */
  void (*describe)(struct standin_device *device);
  /* Changes the ops of a new context. */
  void (*open)(struct standin_context *context);
  struct standin_provider *next;
};

/* To be called from a constructor function. */
void standin_add_provider(struct standin_provider *provider);

struct standin_device {
  struct ibv_device ibv;
  const struct standin_provider *provider;
  struct ibv_device_attr attr;
  struct ibv_port_attr port;
  union ibv_gid gid;
  enum ibv_gid_type gid_type;
  uint32_t max_inline;
  /* The access flags that registration refuses. */
  unsigned refused_access;
  /* Whether ibv_create_qp makes reliable connections. */
  bool has_rc;
  /* A message up to this size arrives in its completion, and the poll copies it with the CPU. */
  uint32_t scatter_bytes;
  /* Whether an error completion names the oldest request that no completion has retired. */
  bool blames_oldest;
  /* Whether the device can make a send queue of that size. NULL means yes. */
  bool (*fits)(const struct ibv_qp_cap *cap);
  uint64_t bytes_posted;
};

struct standin_context {
  struct standin_event *events;
  int users;
  struct verbs_context verbs;
};

struct standin_pd {
  struct ibv_pd ibv;
  int users;
};

struct standin_ah {
  struct ibv_ah ibv;
  struct ibv_ah_attr attr;
  /* Whether the device has forgotten it, though the program has not destroyed it. */
  bool dead;
  struct standin_ah *next;
};

extern struct standin_ah *standin_ahs;

struct standin_cq {
  struct ibv_cq ibv;
  struct standin_completion *entries;
  uint64_t head, tail;
  bool armed, overrun;
  int users, senders, unread_events, unacknowledged_events;
  /* If set, it takes the completions, and the verbs can neither poll nor arm the queue. */
  void (*deliver)(struct standin_cq *cq, const struct ibv_wc *wc);
  void (*on_destroy)(struct standin_cq *cq);
  void *provider_data;
  struct standin_cq *next;
};

struct standin_receive {
  uint64_t wr_id;
  int num_sge;
  struct ibv_sge sge[STANDIN_MAX_SGE];
};

struct standin_receives {
  struct standin_receive *entries;
  uint32_t capacity, max_sge;
  uint64_t head, tail;
};

/* A request, with copies of what it points to. Inline bytes take the place of its entries. */
struct standin_request {
  struct ibv_send_wr wr;
  struct ibv_sge sge[STANDIN_MAX_SGE];
  uint32_t inline_length;
  char inline_bytes[STANDIN_MAX_INLINE];
  struct standin_request *next;
};

struct standin_qp {
  union {
    struct ibv_qp ibv;
    struct ibv_qp_ex ex;
  };
  struct ibv_qp_cap cap;
  struct ibv_qp_attr attr;
  bool signal_all, extended;
  struct standin_receives receives;
  /* Requests that were posted, that have ended, and whose slots a poll has freed. */
  uint64_t posted, ended, retired;
  /* The requests that completions have accounted for, and the bytes of all that were posted. */
  uint64_t reported, bytes;
  /* The last max_send_wr requests, by their count. */
  struct standin_posted { uint64_t wr_id, bytes_before; } *history;
  uint32_t scatter_bytes;
  struct standin_request *first_waiting, *last_waiting;
  /* The attributes that a step must and may have, besides the state. NULL means those of RC. */
  void (*masks)(enum ibv_qp_state to, int *required, int *optional);
  void (*on_error)(struct standin_qp *qp);
  void (*on_destroy)(struct standin_qp *qp);
  /* Whether something other than ibv_post_send fills the send queue. */
  bool bypassed;
  void *provider_data;
  struct standin_qp *next;
};

/* devices.c */
struct standin_device *standin_device_of(struct ibv_context *context);
struct standin_context *standin_context_of(struct ibv_context *context);
/* The device that a path leads to, or NULL. */
struct standin_device *standin_device_at(const struct ibv_ah_attr *path);
/* The bytes of the requests that ran on a device's send queues. Takes the lock. */
uint64_t standin_bytes_posted(const char *device_name);

/* events.c */
void standin_raise(struct ibv_context *context, struct ibv_async_event event);
void standin_drop_events(struct ibv_context *context, void *queue);

/* memory.c: where a range lies for the CPU, or NULL if the key does not allow that access to it. */
char *standin_local(struct ibv_pd *pd, const struct ibv_sge *sge, unsigned access);
char *standin_remote(struct ibv_pd *pd, uint32_t rkey, uint64_t iova, uint64_t length,
                     unsigned access);

/* For tests: the registrations so far, and those of them that asked for relaxed ordering. */
extern uint64_t standin_registrations, standin_relaxed_registrations;

/* windows.c */
#define STANDIN_WINDOW_KEY 0x80000000u
struct ibv_mw *standin_alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type);
int standin_bind_mw(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind);
int standin_dealloc_mw(struct ibv_mw *mw);
bool standin_has_window(struct ibv_mr *region);
char *standin_through_window(struct ibv_pd *pd, uint32_t rkey, uint64_t iova, uint64_t length,
                             unsigned access);
/* For tests: whether every bind ends in an error. */
extern uint64_t standin_binds_fail;

/* completions.c. Polling the completion sets the sender's `retired`, unless that is NULL. */
void standin_complete(struct ibv_cq *cq, const struct ibv_wc *wc, struct standin_qp *sender,
                      uint64_t retired);
/* Has the poll of the newest completion copy a message to the addresses in its receive. */
void standin_scatter(struct ibv_cq *cq, const struct standin_receive *receive, const char *bytes,
                     uint32_t length);
void standin_notify(struct standin_cq *cq);
void standin_overrun(struct standin_cq *cq);
void standin_discard_completions(struct ibv_cq *cq, uint32_t qp_num);
int standin_poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *wc);
int standin_req_notify_cq(struct ibv_cq *cq, int solicited_only);

/* queue_pairs.c */
extern struct standin_qp *standin_qps;
/* For tests: how many queue pairs have been asked for. */
/* A queue pair of any type, in RESET; NULL and errno if the device's limits forbid it. */
struct standin_qp *standin_new_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init);
struct standin_qp *standin_find_qp(struct standin_device *device, uint32_t qp_num);
/* Moves to ERR, and flushes. */
void standin_break(struct standin_qp *qp);

/* receives.c */
void standin_init_receives(struct standin_receives *receives, uint32_t capacity, uint32_t max_sge);
/* Takes the next receive of a queue pair or its shared queue. Valid until the next post. */
struct standin_receive *standin_take_receive(struct standin_qp *qp);
int standin_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);

/* send_queues.c */
int standin_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);
/* Queues a copy of a request on a reliable connection, and runs what can run. */
void standin_submit(struct standin_qp *qp, const struct standin_request *request);
/* Counts a request as posted, on a queue pair of any type. */
void standin_count_posted(struct standin_qp *qp, uint64_t wr_id, uint64_t length);
/* For tests: the most bytes that one send queue has held, and the requests that had a fence. */
extern uint64_t standin_most_queued_bytes, standin_fenced;
/* Runs the requests that wait, on all reliable connections. */
void standin_resume(void);

/* rc.c: runs one request. Returns its status, or STANDIN_WAITS for want of a receive. */
#define STANDIN_WAITS (-1)
int standin_execute(struct standin_qp *qp, struct standin_request *request);
/* For tests; takes the lock. Requests of this length stop midway until another is named. */
void standin_stall(uint64_t length);
/* For tests: the next request meets a fabric that drops all packets for so long. No time passes. */
extern uint64_t standin_outage_nanos;

/* vendors.c: the size of an mlx5 send queue, in blocks of 64 bytes. Zero if it cannot be made. */
uint32_t standin_mlx5_blocks(const struct ibv_qp_cap *cap);
