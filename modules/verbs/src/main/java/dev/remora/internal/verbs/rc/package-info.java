/** Links and channels on reliable connections, and the completion queues that links share. */
@NullMarked
package dev.remora.internal.verbs.rc;

import org.jspecify.annotations.NullMarked;
