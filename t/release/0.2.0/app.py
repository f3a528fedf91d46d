def load(path):
    text = open(path).read()
    return text.split("<&>")


def main():
    for word in load("größe.txt"):
        print(word)
