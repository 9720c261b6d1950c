package dev.remora.remoting;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The contracts, over tcp. */
class TcpTest {
  @Nested
  class Basics extends BasicContract {
    Basics() {
      super("tcp");
    }
  }

  @Nested
  class Application extends ApplicationContract {
    Application() {
      super("tcp");
    }
  }

  @Nested
  @Tag("long")
  class Guarantees extends GuaranteesContract {
    Guarantees() {
      super("tcp");
    }
  }

  @Nested
  @Tag("long")
  class Limits extends LimitsContract {
    Limits() {
      super("tcp");
    }
  }

  @Nested
  @Tag("long")
  class Opening extends OpeningContract {
    Opening() {
      super("tcp");
    }
  }

  @Nested
  @Tag("long")
  class Departures extends DepartureContract {
    Departures() {
      super("tcp");
    }
  }
}
