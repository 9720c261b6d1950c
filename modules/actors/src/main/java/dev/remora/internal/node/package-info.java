/** The extension, the manager, and the routing of requests. */
@NullMarked
package dev.remora.internal.node;

import org.jspecify.annotations.NullMarked;
