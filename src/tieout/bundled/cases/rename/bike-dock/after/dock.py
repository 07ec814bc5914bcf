"""A docking station for shared bicycles."""


class Dock:
    def __init__(self, size):
        self.size = size
        self.bikes = []

    def free_spaces(self):
        return self.size - len(self.bikes)

    def park(self, bike):
        if self.free_spaces() == 0:
            raise OverflowError("the dock is full")
        self.bikes.append(bike)

    def take(self):
        return self.bikes.pop(0) if self.bikes else None

    def status(self):
        return {"n": len(self.bikes), "free": self.free_spaces()}
