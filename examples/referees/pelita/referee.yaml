name: pelita
requirements: [pelita==2.7.0]
command: python play.py {seed} {replay} {paths}
