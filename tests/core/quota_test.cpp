#include "core/base/quota.h"

#include <doctest/doctest.h>

namespace demi {

TEST_CASE("a quota is charged in full or not at all") {
  Quota quota(10);
  CHECK(quota.tryCharge(7));
  CHECK_FALSE(quota.tryCharge(4));
  CHECK_FALSE(quota.tryCharge(SIZE_MAX));
  CHECK(quota.used() == 7);
  CHECK(quota.tryCharge(3));
  quota.refund(6);
  CHECK(quota.used() == 4);
  CHECK(quota.tryCharge(6));
}

}  // namespace demi
