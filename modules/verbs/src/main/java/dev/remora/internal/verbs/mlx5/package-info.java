/** Send and completion queues of an mlx5 NIC that Java writes and reads itself. */
@NullMarked
package dev.remora.internal.verbs.mlx5;

import org.jspecify.annotations.NullMarked;
