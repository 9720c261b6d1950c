/** The program of {@code deploy/links-bench}: transfers over two slow links, and their loss. */
@NullMarked
package dev.remora.internal.benchmarks.links;

import org.jspecify.annotations.NullMarked;
