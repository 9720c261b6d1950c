/**
 * The verbs device: reliable connections through libibverbs. This is the safe layer over {@link
 * dev.remora.internal.verbs.raw}.
 *
 * <ul>
 *   <li>A native object is destroyed only after all that were made from it, whatever the order and
 *       the threads in which they are closed.
 *   <li>Each stage of a connection is a type, and only the last can post.
 *   <li>A failure names the verb, what it was given, and the errno. Clean-up logs, and never
 *       throws.
 * </ul>
 */
@NullMarked
package dev.remora.internal.verbs;

import org.jspecify.annotations.NullMarked;
