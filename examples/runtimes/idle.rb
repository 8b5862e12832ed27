puts "READY"
$stdout.flush
sleep
