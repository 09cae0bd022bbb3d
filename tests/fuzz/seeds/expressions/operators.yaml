device.driver == 'gpu' && (device.attributes['gpu'].index * 2 % 5 in [1, 0x3] ? has(device.attributes.other.linked) : -1.5e3 < 2u)
