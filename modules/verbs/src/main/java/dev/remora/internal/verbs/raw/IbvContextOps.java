package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;

/** The provider's functions. The data path has no symbols, and is reached through these. */
public final class IbvContextOps {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_context_ops",
          pointer("_compat_query_device"),
          pointer("_compat_query_port"),
          pointer("_compat_alloc_pd"),
          pointer("_compat_dealloc_pd"),
          pointer("_compat_reg_mr"),
          pointer("_compat_rereg_mr"),
          pointer("_compat_dereg_mr"),
          pointer("alloc_mw"),
          pointer("bind_mw"),
          pointer("dealloc_mw"),
          pointer("_compat_create_cq"),
          pointer("poll_cq"),
          pointer("req_notify_cq"),
          pointer("_compat_cq_event"),
          pointer("_compat_resize_cq"),
          pointer("_compat_destroy_cq"),
          pointer("_compat_create_srq"),
          pointer("_compat_modify_srq"),
          pointer("_compat_query_srq"),
          pointer("_compat_destroy_srq"),
          pointer("post_srq_recv"),
          pointer("_compat_create_qp"),
          pointer("_compat_query_qp"),
          pointer("_compat_modify_qp"),
          pointer("_compat_destroy_qp"),
          pointer("post_send"),
          pointer("post_recv"),
          pointer("_compat_create_ah"),
          pointer("_compat_destroy_ah"),
          pointer("_compat_attach_mcast"),
          pointer("_compat_detach_mcast"),
          pointer("_compat_async_event"));

  public static final Field.U64 ALLOC_MW = TYPE.u64("alloc_mw");
  public static final Field.U64 BIND_MW = TYPE.u64("bind_mw");
  public static final Field.U64 DEALLOC_MW = TYPE.u64("dealloc_mw");
  public static final Field.U64 POLL_CQ = TYPE.u64("poll_cq");
  public static final Field.U64 REQ_NOTIFY_CQ = TYPE.u64("req_notify_cq");
  public static final Field.U64 POST_SEND = TYPE.u64("post_send");
  public static final Field.U64 POST_RECV = TYPE.u64("post_recv");

  private IbvContextOps() {}
}
