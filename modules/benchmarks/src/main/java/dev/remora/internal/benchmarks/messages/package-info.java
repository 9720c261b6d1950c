/** Ordinary actor messages, between a pair of JVMs for each remoting that is compared. */
@NullMarked
package dev.remora.internal.benchmarks.messages;

import org.jspecify.annotations.NullMarked;
