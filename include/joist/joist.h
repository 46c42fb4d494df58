#pragma once

// The Beam model. Sources and sinks have their own headers, under joist/io.
#include "joist/entry/main.h"
#include "joist/model/basics.h"
#include "joist/model/combine.h"
#include "joist/model/elementwise.h"
#include "joist/model/group_by_key.h"
#include "joist/model/metrics.h"
#include "joist/model/par_do.h"
#include "joist/model/rows.h"
#include "joist/model/side_inputs.h"
