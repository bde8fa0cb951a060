#include "metrics/engine/vendor.h"

#include "base/error.h"

bool td_vendor_read(TdModel *model G_GNUC_UNUSED, const char *path, const char *text G_GNUC_UNUSED,
                    const char *folder G_GNUC_UNUSED, GError **error) {
    return td_fail(error, TD_ERROR_UNSUPPORTED, "%s: vendors' files cannot be read yet", path);
}
