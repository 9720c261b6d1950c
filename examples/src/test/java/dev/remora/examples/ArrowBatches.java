package dev.remora.examples;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.RegionOptions;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Moves a record batch from Arrow's memory on one node to Arrow's memory on another. */
final class ArrowBatches {
  private ArrowBatches() {}

  // @start region=arrow-send
  record Column(int values, int nulls) {}

  record Batch(int rows, List<Column> columns, List<RdmaBuffer> buffers)
      implements CborSerializable {}

  static Batch lend(Rdma rdma, VectorSchemaRoot root, Duration lease) {
    try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
      List<RdmaBuffer> handles = new ArrayList<>();
      for (ArrowBuf buffer : batch.getBuffers()) {
        MemorySegment bytes = MemorySegment.ofBuffer(buffer.nioBuffer()).asReadOnly();
        RdmaRegion region = join(rdma.register(bytes, RegionOptions.defaults().withLease(lease)));
        buffer.getReferenceManager().retain(); // Arrow must not free it under a reader
        region.whenReleased().thenRun(buffer::close);
        handles.add(join(region.handOver(lease)));
      }
      List<Column> columns =
          batch.getNodes().stream()
              .map(it -> new Column(it.getLength(), it.getNullCount()))
              .toList();
      return new Batch(batch.getLength(), columns, handles);
    }
  }

  // @end

  // @start region=arrow-receive
  static void load(Rdma rdma, Batch batch, BufferAllocator allocator, VectorSchemaRoot root) {
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      for (RdmaBuffer handle : batch.buffers()) {
        buffers.add(allocator.buffer(handle.size()).writerIndex(handle.size()));
        RdmaRegion region =
            join(rdma.register(MemorySegment.ofBuffer(buffers.getLast().nioBuffer())));
        try {
          join(rdma.get(handle, region.buffer()));
        } finally {
          join(region.release());
        }
      }
      List<ArrowFieldNode> nodes =
          batch.columns().stream().map(it -> new ArrowFieldNode(it.values(), it.nulls())).toList();
      try (var loaded = new ArrowRecordBatch(batch.rows(), nodes, buffers)) {
        new VectorLoader(root).load(loaded);
      }
    } finally {
      buffers.forEach(ArrowBuf::close);
      batch.buffers().forEach(rdma::release);
    }
  }

  // @end

  private static <T> T join(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }
}
