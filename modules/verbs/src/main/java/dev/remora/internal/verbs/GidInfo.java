package dev.remora.internal.verbs;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.GidSlot;

/** An entry of a GID table, in the words of the settings that choose one. */
public record GidInfo(int index, String address, String type, String scope) {

  static GidInfo of(GidSlot slot) {
    Gid gid = slot.gid();
    return new GidInfo(
        slot.index(), gid.asIp().getHostAddress(), gid.kind().word(), gid.scope().word());
  }
}
