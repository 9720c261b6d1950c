/* The device list, contexts and queries. */
#include "standin.h"
#include <stdarg.h>
#include <sys/eventfd.h>

#undef ibv_query_port
#define MAX_DEVICES 32

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct standin_provider *providers;
static struct standin_device devices[MAX_DEVICES];
static int device_count = -1;

int standin_lock(void) { return pthread_mutex_lock(&lock); }

void standin_unlock(int *unused) { pthread_mutex_unlock(&lock); }

void standin_misuse(const char *format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(stderr, "stand-in misuse: %s\n", text);
}

void standin_add_provider(struct standin_provider *provider) {
  provider->next = providers;
  providers = provider;
}

static void add_device(const char *name) {
  struct standin_device *device = &devices[device_count++];
  __be64 guid = htobe64(0x0200000000000000 + device_count);
  *device = (struct standin_device){
      .ibv = {.node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB},
      .attr = {.fw_ver = "0.0.0", .node_guid = guid, .sys_image_guid = guid,
               .max_mr_size = UINT64_MAX, .page_size_cap = 4096, .max_qp = 1 << 17,
               .max_qp_wr = 1 << 15, .max_sge = STANDIN_MAX_SGE, .max_sge_rd = STANDIN_MAX_SGE,
               .max_cq = 1 << 17, .max_cqe = (1 << 22) - 1, .max_mr = 1 << 24, .max_pd = 1 << 23,
               .max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16, .atomic_cap = IBV_ATOMIC_HCA,
               .max_pkeys = 1, .phys_port_cnt = 1},
      /* 4 lanes of EDR, and the link is up. */
      .port = {.state = IBV_PORT_ACTIVE, .max_mtu = IBV_MTU_4096, .active_mtu = IBV_MTU_4096,
               .gid_tbl_len = 1, .max_msg_sz = 1 << 30, .pkey_tbl_len = 1, .lid = device_count,
               .sm_lid = 1, .active_width = 2, .active_speed = 32, .phys_state = 5,
               .link_layer = IBV_LINK_LAYER_INFINIBAND},
      .gid.global = {.subnet_prefix = htobe64(0xfe80ULL << 48), .interface_id = guid},
      .gid_type = IBV_GID_TYPE_IB,
      .max_inline = STANDIN_MAX_INLINE,
      .has_rc = true};
  snprintf(device->ibv.name, sizeof device->ibv.name, "%s", name);
  for (struct standin_provider *provider = providers; provider; provider = provider->next)
    if (!strncmp(name, provider->prefix, strlen(provider->prefix))) device->provider = provider;
  if (device->provider && device->provider->describe) device->provider->describe(device);
}

struct ibv_device **ibv_get_device_list(int *count) {
  LOCKED;
  if (device_count < 0) {
    device_count = 0;
    char *names = strdup(getenv("STANDIN_DEVICES") ?: ""), *rest = names, *name;
    while ((name = strsep(&rest, ",")) && device_count < MAX_DEVICES)
      if (*name) add_device(name);
    free(names);
  }
  struct ibv_device **list = calloc(device_count + 1, sizeof *list);
  for (int i = 0; i < device_count; i++) list[i] = &devices[i].ibv;
  if (count) *count = device_count;
  return list;
}

void ibv_free_device_list(struct ibv_device **list) { free(list); }

const char *ibv_get_device_name(struct ibv_device *device) { return device->name; }

__be64 ibv_get_device_guid(struct ibv_device *device) {
  return ((struct standin_device *)device)->attr.node_guid;
}

struct standin_device *standin_device_of(struct ibv_context *context) {
  return (struct standin_device *)context->device;
}

struct standin_context *standin_context_of(struct ibv_context *context) {
  return (void *)((char *)context - offsetof(struct standin_context, verbs.context));
}

struct standin_device *standin_device_at(const struct ibv_ah_attr *path) {
  for (struct standin_device *device = devices; device < devices + device_count; device++)
    if (path->is_global ? !memcmp(&path->grh.dgid, &device->gid, sizeof device->gid)
                        : path->dlid && path->dlid == device->port.lid)
      return device;
  return NULL;
}

uint64_t standin_bytes_posted(const char *device_name) {
  LOCKED;
  for (int i = 0; i < device_count; i++)
    if (!strcmp(devices[i].ibv.name, device_name)) return devices[i].bytes_posted;
  standin_misuse("there is no device %s", device_name);
  return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) {
  *attr = standin_device_of(context)->attr;
  return 0;
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr,
                      size_t size) {
  if (port != 1) return EINVAL;
  memset(attr, 0, size);
  memcpy(attr, &standin_device_of(context)->port, size < sizeof *attr ? size : sizeof *attr);
  return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attr) {
  return query_port(context, port, (void *)attr, offsetof(struct ibv_port_attr, port_cap_flags2));
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t size) {
  struct standin_device *device = standin_device_of(context);
  if (port != 1 || index >= device->port.gid_tbl_len || flags || size < sizeof *entry) return EINVAL;
  if (index > 0) return ENODATA;
  *entry = (struct ibv_gid_entry){.gid = device->gid, .port_num = 1, .gid_type = device->gid_type};
  return 0;
}

struct ibv_context *ibv_open_device(struct ibv_device *device) {
  LOCKED;
  struct standin_context *context = calloc(1, sizeof *context);
  context->verbs.sz = sizeof context->verbs;
  context->verbs.query_port = query_port;
  context->verbs.context = (struct ibv_context){
      .device = device, .cmd_fd = -1, .async_fd = eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC),
      .num_comp_vectors = 1, .abi_compat = __VERBS_ABI_IS_EXTENDED,
      .ops = {.poll_cq = standin_poll_cq, .req_notify_cq = standin_req_notify_cq,
              .post_send = standin_post_send, .post_recv = standin_post_recv,
              .alloc_mw = standin_alloc_mw,
              .bind_mw = standin_bind_mw, .dealloc_mw = standin_dealloc_mw}};
  const struct standin_provider *provider = ((struct standin_device *)device)->provider;
  if (provider && provider->open) provider->open(context);
  return &context->verbs.context;
}

int ibv_close_device(struct ibv_context *ibv) {
  LOCKED;
  struct standin_context *context = standin_context_of(ibv);
  if (context->users) {
    standin_misuse("ibv_close_device with %d objects left", context->users);
    errno = EBUSY;
    return -1;
  }
  close(ibv->async_fd);
  free(context);
  return 0;
}
