// A server's clock is often in UTC. The instructor's own is the better first guess.
const zones = document.getElementById("timezone");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...zones.options].some((option) => option.value === own)) zones.value = own;
