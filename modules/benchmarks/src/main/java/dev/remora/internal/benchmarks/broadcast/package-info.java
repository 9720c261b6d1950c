/** The program of {@code deploy/broadcast-bench}: one buffer to eight nodes, over slow links. */
@NullMarked
package dev.remora.internal.benchmarks.broadcast;

import org.jspecify.annotations.NullMarked;
