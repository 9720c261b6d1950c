/** Links and channels on AWS's Elastic Fabric Adapter. */
@NullMarked
package dev.remora.internal.verbs.efa;

import org.jspecify.annotations.NullMarked;
