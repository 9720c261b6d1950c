/** The actors of the message cases. They use only Pekko, and run unchanged on every remoting. */
@NullMarked
package dev.remora.internal.benchmarks.app;

import org.jspecify.annotations.NullMarked;
