# Turns cleopatra.service into cleopatra@.service, so that the two cannot drift apart.
/^Description=/s/$/ (%i)/
/^ExecStart=/s/cleopatra\.\(conf\|db\)\b/%i.\1/g
