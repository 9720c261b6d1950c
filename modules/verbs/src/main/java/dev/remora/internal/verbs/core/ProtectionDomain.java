package dev.remora.internal.verbs.core;

import dev.remora.internal.verbs.raw.DeviceVerbs;

/** The domain that all of a device's regions and queue pairs share. */
public final class ProtectionDomain extends Resource {
  private final Context context;
  private final long address;

  public ProtectionDomain(Context context) {
    long made =
        Calls.create("ibv_alloc_pd", errno -> DeviceVerbs.allocPd(errno, context.address()));
    super(context);
    this.context = context;
    address = made;
  }

  public Context context() {
    return context;
  }

  public long address() {
    return address;
  }

  @Override
  protected void destroy() {
    Calls.warnIfFailed("ibv_dealloc_pd", DeviceVerbs.deallocPd(address));
  }
}
