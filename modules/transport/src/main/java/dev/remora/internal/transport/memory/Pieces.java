package dev.remora.internal.transport.memory;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ranges of one transfer: each pairs a local range with one in the remote grant. There is at
 * least one, and none is empty unless it is the only one. Offsets count from the start of a grant.
 */
public interface Pieces {
  int count();

  Grant local(int index);

  long localOffset(int index);

  long remoteOffset(int index);

  long length(int index);

  /** The sum of all lengths. */
  long bytes();

  /** Whether each remote range starts where the one before ends. */
  default boolean isOneRemoteRange() {
    return true;
  }

  /** Whether any local range is a GPU's. */
  default boolean hasGpuMemory() {
    return local(0).gpu() != null;
  }

  /** Whether that NIC has registered every local range. */
  default boolean areOn(int nic) {
    return local(0).isOn(nic);
  }

  /** One range at each end. */
  record Range(Grant local, long localOffset, long remoteOffset, long bytes) implements Pieces {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public Grant local(int index) {
      return local;
    }

    @Override
    public long localOffset(int index) {
      return localOffset;
    }

    @Override
    public long remoteOffset(int index) {
      return remoteOffset;
    }

    @Override
    public long length(int index) {
      return bytes;
    }
  }

  /** Many local ranges for one remote range: a gather or a scatter. */
  record Scattered(List<Range> ranges, boolean hasGpuMemory) implements Pieces {
    public Scattered(List<Range> ranges) {
      this(ranges, ranges.stream().anyMatch(Range::hasGpuMemory));
    }

    @Override
    public boolean areOn(int nic) {
      return nic == 0 || ranges.stream().allMatch(it -> it.areOn(nic));
    }

    @Override
    public int count() {
      return ranges.size();
    }

    @Override
    public Grant local(int index) {
      return ranges.get(index).local;
    }

    @Override
    public long localOffset(int index) {
      return ranges.get(index).localOffset;
    }

    @Override
    public long remoteOffset(int index) {
      return ranges.get(index).remoteOffset;
    }

    @Override
    public long length(int index) {
      return ranges.get(index).bytes;
    }

    @Override
    public long bytes() {
      return ranges.getLast().remoteOffset
          + ranges.getLast().bytes
          - ranges.getFirst().remoteOffset;
    }
  }

  /** Rows of one size, at offsets from two starts. Without local offsets they are packed. */
  @SuppressWarnings("ArrayRecordComponent") // The arrays are never changed or compared.
  record Rows(
      Grant local,
      long localStart,
      long @Nullable [] localOffsets,
      long remoteStart,
      long[] remoteOffsets,
      int rowBytes)
      implements Pieces {
    @Override
    public int count() {
      return remoteOffsets.length;
    }

    @Override
    public Grant local(int index) {
      return local;
    }

    @Override
    public long localOffset(int index) {
      return localStart + (localOffsets == null ? (long) index * rowBytes : localOffsets[index]);
    }

    @Override
    public long remoteOffset(int index) {
      return remoteStart + remoteOffsets[index];
    }

    @Override
    public long length(int index) {
      return rowBytes;
    }

    @Override
    public long bytes() {
      return (long) rowBytes * remoteOffsets.length;
    }

    @Override
    public boolean isOneRemoteRange() {
      return false;
    }
  }
}
