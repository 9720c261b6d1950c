/** What Remora is given to do in a case, and the check of its bytes. */
@NullMarked
package dev.remora.internal.benchmarks.load;

import org.jspecify.annotations.NullMarked;
