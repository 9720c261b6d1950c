package dev.remora.it;

import dev.remora.it.Nodes.Member;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Three nodes, of which one pair uses shm and the two others tcp. */
class ModelTest {
  private static Nodes nodes;
  private static List<Member> members;

  @BeforeContainer
  static void start() {
    nodes = new Nodes("auto");
    members = List.of(nodes.start(), nodes.start(), nodes.start("remora.transport = tcp"));
  }

  @AfterContainer
  static void stop() {
    nodes.close();
  }

  @Property(seed = "1", tries = 150, shrinking = ShrinkingMode.OFF)
  void randomOperationListsAgreeWithByteArrays(@ForAll long seed) {
    new Model(members, seed).check();
  }
}
