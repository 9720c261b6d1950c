package dev.remora.remoting.fault;

import java.io.IOException;
import java.util.Random;

/** What the run does to a node while the messages flow. The pauses are the faults' lengths. */
enum Fault {
  /** Fails the node's ends of its lanes, and at times their replacements too. */
  LANE_CUT,
  /** The node stops reading its lanes, until the stall timeout has them replaced. */
  LANE_STUCK,
  /** SIGSTOP, for less or more than the stall timeout. */
  FREEZE,
  ARTERY_CUT,
  /** The lanes break while Artery cannot carry the handshake for the next. */
  BOTH_CUT,
  /** SIGKILL, and a new node at the same address. */
  RESTART;

  /** The lanes stay open while only Artery is cut, so that loses nothing either. */
  boolean mayLose() {
    return this == BOTH_CUT || this == RESTART;
  }

  boolean replacesLanes() {
    return this != FREEZE && this != ARTERY_CUT;
  }

  void strike(Trio trio, Random random) throws IOException, InterruptedException {
    int node = random.nextInt(Trio.SIZE);
    Child child = trio.child(node);
    switch (this) {
      case LANE_CUT -> {
        child.ask("cut");
        if (random.nextBoolean()) {
          Thread.sleep(random.nextInt(100));
          child.ask("cut");
        }
      }
      case LANE_STUCK -> child.ask("stick");
      case FREEZE -> {
        child.signal("STOP");
        Thread.sleep(random.nextBoolean() ? random.nextInt(5, 500) : random.nextInt(2300, 3000));
        child.signal("CONT");
      }
      case ARTERY_CUT, BOTH_CUT -> {
        trio.cutArtery(node);
        if (this == BOTH_CUT) {
          child.ask("cut");
        }
        Thread.sleep(random.nextInt(600));
        trio.healArtery(node);
      }
      case RESTART -> trio.restart(node);
    }
  }
}
