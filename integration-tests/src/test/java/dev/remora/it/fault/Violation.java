package dev.remora.it.fault;

/** A broken promise. The first ends the run, because the model is wrong from then on. */
final class Violation extends RuntimeException {
  Violation(String message) {
    super(message);
  }
}
