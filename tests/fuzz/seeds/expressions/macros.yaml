cel.bind(g, device.attributes.gpu, g.name.split(' ').map(w, w.size() > 2, w.upperAscii().replace('R', r'\d')).exists(w, w.matches('^G.+')) || g.?absent.orValue({'a': [1]}) == {'a': [1]})
