#include "conf/configuration.h"
