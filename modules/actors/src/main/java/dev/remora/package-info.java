/** Remote memory for Pekko clusters. Start at {@link dev.remora.Rdma}. */
@NullMarked
package dev.remora;

import org.jspecify.annotations.NullMarked;
