/** What a transport can do without Remora. */
@NullMarked
package dev.remora.internal.benchmarks.baseline;

import org.jspecify.annotations.NullMarked;
