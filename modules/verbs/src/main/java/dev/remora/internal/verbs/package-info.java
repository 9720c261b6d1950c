/**
 * The verbs transport: its device, its settings and the inventory of NICs. The packages below are
 * layers, each of which uses only those before it: raw, core, discovery, channel, rc, memory, mlx5,
 * efa.
 *
 * <ul>
 *   <li>A native object is destroyed only by its owner, and only after all that were made from it.
 *   <li>Each stage of a connection is a type, and only the last can post.
 *   <li>A failure names the verb, what it was given, and the errno. Clean-up logs, and never
 *       throws.
 * </ul>
 */
@NullMarked
package dev.remora.internal.verbs;

import org.jspecify.annotations.NullMarked;
