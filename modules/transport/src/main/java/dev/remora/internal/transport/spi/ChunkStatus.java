package dev.remora.internal.transport.spi;

/** How a {@link Chunk} ended. */
public enum ChunkStatus {
  /** All bytes are in the target's memory. */
  DONE,
  /** The peer has no such grant. A NIC cannot tell this from {@link #DENIED}, and reports this. */
  STALE,
  /** The grant exists, but not with that range or access, or an atomic's word is not aligned. */
  DENIED,
  /** The link cannot run an atomic on that word, though its owner can. */
  OUT_OF_REACH,
  /** Memory at one end is no longer usable: its arena is closed, or its file truncated. */
  BAD_MEMORY,
  /** The system forbids access to the peer's registered memory. Its allocated memory works. */
  UNREACHABLE_MEMORY,
  /** The link failed, and the chunk provably did not run, so it may run on another link. */
  NOT_RUN,
  /** The link failed, and the chunk may have run. */
  LOST
}
