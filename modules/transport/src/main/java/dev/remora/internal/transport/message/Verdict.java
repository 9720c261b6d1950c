package dev.remora.internal.transport.message;

import java.util.List;

/** What became of a message at its receiver. */
enum Verdict {
  DELIVERED(0),
  WITHDRAWN(1),
  NO_INBOX(2),
  TOO_LONG(3),
  /** Its receive was closed or truncated, which has failed the inbox. */
  BAD_RECEIVE(4),
  /** It reached a receive, and could not be moved on from there. */
  LOST(5);

  private static final List<Verdict> ALL = List.of(values());

  final int code;

  Verdict(int code) {
    this.code = code;
  }

  /** An unknown code says nothing of the message. */
  static Verdict of(int code) {
    for (Verdict verdict : ALL) {
      if (verdict.code == code) {
        return verdict;
      }
    }
    return LOST;
  }
}
