package dev.remora.internal.verbs.rc;

import java.util.List;

/** The offer or the answer for a {@link SplitLink}. */
public record LinkEndpoints(Endpoint writes, Endpoint reads, Endpoint probe) {
  byte[] toBytes() {
    return Endpoint.toHandshake(List.of(writes, reads, probe));
  }

  static LinkEndpoints fromBytes(byte[] bytes) {
    List<Endpoint> all = Endpoint.fromHandshake(bytes, 3);
    return new LinkEndpoints(all.get(0), all.get(1), all.get(2));
  }
}
