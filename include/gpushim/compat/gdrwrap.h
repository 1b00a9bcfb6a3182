// Files next to the original include it by its bare name.
#pragma once

#include "tensorrt_llm/runtime/moeLoadBalancer/gdrwrap.h"
