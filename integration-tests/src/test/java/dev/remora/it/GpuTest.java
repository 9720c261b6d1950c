package dev.remora.it;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class GpuTest {
  @Nested
  class Shm extends GpuContract {
    Shm() {
      super("shm", 0, true);
    }
  }

  @Nested
  class Tcp extends GpuContract {
    Tcp() {
      super("tcp", 1, true);
    }
  }
}
