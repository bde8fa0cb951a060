/* The migration from the first format of saved profiles. Nothing outside this folder knows it. */
#pragma once

#include "profile/parts.h"
#include "profile/store/container.h"

/* Faults stay with the container's sections. NULL only after one. */
TdProfile *td_read_format_1(TdContainer *container, const TdProfileParts *parts);
